package job

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/input"
)

// Hash returns the hash of the job in dir, which the record of its output repeats.
func Hash(dir string) (string, error) {
	names := []string{specFile, promptsFile}
	if _, err := os.Stat(filepath.Join(dir, vectorsFile)); err == nil {
		names = append(names, vectorsFile)
	}
	return listDigest(dir, names, input.FileSHA256)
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

var largeFiles sync.Map // path, size and time of change → digest

// weightsDigest is input.FileSHA256, but reads gigabytes of weights once for all the jobs of a study.
func weightsDigest(path string) (string, error) {
	const large = 64 << 20
	info, err := os.Stat(path)
	if err != nil || info.Size() < large {
		return input.FileSHA256(path)
	}
	key := fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano())
	if sum, ok := largeFiles.Load(key); ok {
		return sum.(string), nil
	}
	sum, err := input.FileSHA256(path)
	if err == nil {
		largeFiles.Store(key, sum)
	}
	return sum, err
}
