// Package figure turns the results of analyses into figures, one file a figure.
//
// Each command has a function that returns its whole figure. The functions that end in Panel return
// one part, for a report to compose.
package figure

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/plots"
)

// CheckPath returns a usage error unless path's extension names a format, so that a command can
// refuse it before doing any work.
func CheckPath(path string) error {
	_, err := formatOf(path)
	return err
}

// Save draws f to path, in the format of its extension. The file appears whole or not at all.
func Save(path string, f plots.Figure) error {
	format, err := formatOf(path)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := f.Encode(&file, format); err != nil {
		return fmt.Errorf("%s: cannot be drawn: %w", path, err)
	}
	return atomicfile.WriteBytes(path, file.Bytes())
}

// SaveCaption writes a caption to path: for a .tex file as a \caption command, whose text escape makes safe.
func SaveCaption(path, caption string, escape func(string) string) error {
	text := strings.ReplaceAll(caption, "\u00a0", " ")
	if strings.EqualFold(filepath.Ext(path), ".tex") {
		tied := strings.NewReplacer(" = ", "\u00a0=\u00a0", " < ", "\u00a0<\u00a0", " ≤ ", "\u00a0≤\u00a0")
		text = `\caption{` + escape(tied.Replace(text)) + "}"
	}
	return atomicfile.WriteBytes(path, []byte(text+"\n"))
}

func formatOf(path string) (plots.Format, error) {
	format := plots.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	switch format {
	case plots.PDF, plots.SVG, plots.PNG:
		return format, nil
	}
	return "", fault.Usage("cannot tell the format of the figure %q; end its name in .pdf, .svg or .png", path)
}
