package captures

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/study/plan"
)

// textsFile lies in the folder of the job that reads the concept's prompts, since a report has only a
// job's output. Like scoresFile it has no line break.
const textsFile = "texts.json"

type promptText struct {
	Index int    `json:"prompt_index"`
	Text  string `json:"text"`
}

// keepTexts writes textsFile, and returns its digest.
func (m *Maker) keepTexts(c plan.Capture) (string, error) {
	var texts []promptText
	for i, p := range m.Material.Prompts(c.Set, c.Arm) {
		var said []string
		for _, message := range p.ForJob().Messages {
			said = append(said, message.Content)
		}
		texts = append(texts, promptText{i, strings.Join(said, "\n")})
	}
	text, _ := json.Marshal(texts) // strings always encode
	file := filepath.Join(jobFolder(m.Dir, c), textsFile)
	return fmt.Sprintf("%x", sha256.Sum256(text)), atomicfile.WriteBytes(file, text)
}

// readTexts fills Texts, unless they were never stored or have been withheld from a copy of the study.
func (o *Output) readTexts(digest string) error {
	file := filepath.Join(o.folder, textsFile)
	text, err := os.ReadFile(file)
	if digest == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var texts []promptText
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(text)) != digest || json.Unmarshal(text, &texts) != nil {
		return fmt.Errorf("%s does not match the lock", file)
	}
	for _, p := range texts {
		o.Texts = append(o.Texts, p.Text)
	}
	return nil
}

// TextsPath is Path for Texts.
func (o *Output) TextsPath() string { return path.Join(Folder, o.Name, textsFile) }
