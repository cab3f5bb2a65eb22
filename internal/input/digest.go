package input

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// A Digest identifies the bytes of one input, before any decompression.
type Digest struct {
	Path   string
	SHA256 string
}

// Digests hashes each input as it was given.
func (f *Files) Digests() ([]Digest, error) {
	sources := slices.Clone(f.sources)
	for _, other := range f.beside {
		sources = append(sources, other.sources...)
	}
	digests := make([]Digest, len(sources))
	for i, src := range sources {
		sum, err := sha256Of(io.NewSectionReader(src.Given, 0, src.Given.Size()))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", src.Name, err)
		}
		digests[i] = (Digest{src.Name, sum})
		if src.Typed == "-" {
			digests[i].Path = src.Typed
		}
	}
	return digests, nil
}

// DigestFiles hashes inputs that are not tables: each regular file at paths, or directly inside a
// folder there. A pipe, which cannot be read again, is left out.
func DigestFiles(paths []string) (digests []Digest, err error) {
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range entries {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				continue
			}
			sum, err := FileSHA256(file)
			if err != nil {
				return nil, err
			}
			digests = append(digests, Digest{file, sum})
		}
	}
	return digests, nil
}

// FileSHA256 returns a file's digest, as sha256sum prints it.
func FileSHA256(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // it was only read
	return sha256Of(f)
}

func sha256Of(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}
