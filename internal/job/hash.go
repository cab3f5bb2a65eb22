package job

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Hash returns the hash of the job in dir, which the record of its output repeats.
func Hash(dir string) (string, error) {
	names := []string{specFile, promptsFile}
	if _, err := os.Stat(filepath.Join(dir, vectorsFile)); err == nil {
		names = append(names, vectorsFile)
	}
	return listDigest(dir, names, fileDigest)
}

// FolderDigest covers the visible files directly inside a model's or an adapter's folder.
func FolderDigest(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var names []string
	for _, e := range entries {
		info, err := os.Stat(filepath.Join(dir, e.Name()))
		if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return listDigest(dir, names, weightsDigest)
}

// listDigest is the SHA-256 of what sha256sum prints for the named files.
func listDigest(dir string, names []string, digest func(string) (string, error)) (string, error) {
	var list []byte
	for _, name := range names {
		sum, err := digest(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		list = fmt.Appendf(list, "%s  %s\n", sum, name)
	}
	sum := sha256.Sum256(list)
	return hex.EncodeToString(sum[:]), nil
}

func fileDigest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

var largeFiles sync.Map // path, size and time of change → digest

// weightsDigest is fileDigest, but reads gigabytes of weights once for all the jobs of a study.
func weightsDigest(path string) (string, error) {
	const large = 64 << 20
	info, err := os.Stat(path)
	if err != nil || info.Size() < large {
		return fileDigest(path)
	}
	key := fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano())
	if sum, ok := largeFiles.Load(key); ok {
		return sum.(string), nil
	}
	sum, err := fileDigest(path)
	if err == nil {
		largeFiles.Store(key, sum)
	}
	return sum, err
}
