package input

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
)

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
			f, err := os.Open(file)
			if err != nil {
				return nil, err
			}
			hash := sha256.New()
			_, err = io.Copy(hash, f)
			if _ = f.Close(); err != nil { // it was only read
				return nil, err
			}
			digests = append(digests, Digest{file, hex.EncodeToString(hash.Sum(nil))})
		}
	}
	return digests, nil
}
