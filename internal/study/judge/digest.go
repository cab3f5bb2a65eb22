package judge

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/sbstat/sbstat/internal/input"
)

// Digests returns that of the command and of every file that it names, such as its script or its
// rubric. A lock of 0.2 has the second, which missed large files and those within a word. The two are
// equal if there are none of those.
func (j Judge) Digests() (whole, ofWords string) {
	const small = 1 << 20
	hash := sha256.New()
	var missed []string
	hasScript := slices.ContainsFunc(j.Command[1:], func(word string) bool { return fileSize(word) >= 0 })
	for i, word := range j.Command {
		contents := ""
		switch size := fileSize(word); {
		case size < 0:
			missed = append(missed, filesWithin(word)...)
		case size <= small:
			contents, _ = input.FileSHA256(word) // the judge itself will say that it cannot be read
		case i > 0 || !hasScript: // else it is an interpreter, which may be upgraded
			missed = append(missed, word)
		}
		_, _ = fmt.Fprintf(hash, "%q %s\n", word, contents)
	}
	ofWords = fmt.Sprintf("%x", hash.Sum(nil))
	for _, path := range missed {
		contents, _ := input.FileSHA256(path)
		_, _ = fmt.Fprintf(hash, "%q %s\n", path, contents)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), ofWords
}

// fileSize is −1 for what is no regular file.
func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

// filesWithin finds them in --rubric=FILE, -rFILE, @FILE, a list, a shell's command, and a Python module's name.
func filesWithin(word string) []string {
	names := strings.FieldsFunc(word, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`=,:;@<|&"'`, r)
	})
	for i, r := range word { // a name may itself have any of those
		if r == '=' || r == '@' || i == 1 && word[0] == '-' {
			names = append(names, word[i+1:])
		}
	}
	names = append(names, strings.ReplaceAll(word, ".", "/")+".py")
	return slices.DeleteFunc(names, func(name string) bool { return fileSize(name) < 0 })
}
