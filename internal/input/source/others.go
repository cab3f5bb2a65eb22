package source

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/charset"
)

// RefuseOthers explains a file that no format claims and that is not delimited text.
func (src *Source) RefuseOthers() error {
	const export = "save the table as CSV or Parquet"
	switch nul := bytes.IndexByte(src.Head, 0); {
	case src.StartsWith("PK\x03\x04"), src.StartsWith("PK\x05\x06"):
		return src.refuseZip()
	case src.StartsWith("\xd0\xcf\x11\xe0"):
		return errors.New("this is an old (.xls) or password-protected workbook; " +
			"save it as .xlsx or CSV, without a password")
	case src.StartsWith("\xfd7zXZ"):
		return errors.New("xz compression is not read; pipe the file through xz -dc")
	case len(src.Head) > 1 && src.Head[0] == 0x80 && src.Head[1] <= 5:
		return errors.New("this is a Python pickle, which is never opened; " + export)
	case src.StartsWith("X\n\x00\x00"), src.StartsWith("RDX3\nX\n"), src.StartsWith("RDX2\nX\n"):
		return errors.New("this is an R data file; " + export)
	case src.StartsWith("version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, not the data; run git lfs pull")
	case ascii.HasPrefixFold(src.Text(), "<!doctype"), ascii.HasPrefixFold(src.Text(), "<html"),
		ascii.HasPrefixFold(src.Text(), "<?xml"):
		return errors.New("this is a web page or XML, not a table; download the raw file, or " + export)
	case src.HasLine(`\begin{`, isLaTeXTable):
		return errors.New("this is a LaTeX table, which is not read; " + export + ", or as Markdown")
	case src.HasLine("--", isDrawnRule), src.HasLine("──", isDrawnRule):
		return errors.New("this table is drawn for a terminal, and its cells cannot be told apart; " +
			export + ", or as Markdown")
	case nul > 0 && utf8.Valid(src.Head[:nul]) && ascii.CountLines(src.Head[:nul]) > 0:
		return fmt.Errorf(`line %d has a NUL byte, so the file is binary or damaged; `+
			`if it is text, pipe it through tr -d '\0'`, 1+ascii.CountLines(src.Head[:nul]))
	case nul >= 0, src.StartsWith("%PDF"):
		return errors.New("this is not a table in a known format (CSV, TSV, xlsx, JSON, JSON Lines, Inspect, Arrow, " +
			"Parquet, Markdown, numpy), or it is damaged; " + export)
	}
	return nil
}

// HasLine reports whether a text opens with a line that holds mark and matches, and that no quoted cell holds.
// Replies in a table may have any line.
func (src *Source) HasLine(mark string, matches func(line []byte) bool) bool {
	const mostBytes = 256 << 10
	text, err := src.Bytes(0, min(src.Size, mostBytes))
	if err != nil || bytes.IndexByte(src.Head, 0) >= 0 || !bytes.Contains(text, []byte(mark)) {
		return false
	}
	quotes, isPage := 0, slices.Contains([]string{".md", ".markdown", ".tex"}, KindOf(src.Name))
	for line := range bytes.Lines(charset.Lines(text)) {
		if (quotes%2 == 0 || isPage) && bytes.Contains(line, []byte(mark)) && matches(bytes.TrimSpace(line)) {
			return true
		}
		quotes += bytes.Count(line, []byte(`"`)) - bytes.Count(line, []byte(`\"`)) + bytes.Count(line, []byte(`\""`))
	}
	return false
}

func isLaTeXTable(line []byte) bool {
	name, opens := bytes.CutPrefix(line, []byte(`\begin{`))
	return opens && (bytes.HasPrefix(name, []byte("tab")) || bytes.HasPrefix(name, []byte("longtable")))
}

// isDrawnRule knows the line under the header of several columns, as in ---+--- and ───  ───.
func isDrawnRule(line []byte) bool {
	const joints = "+| ┼┬╪"
	return len(bytes.Trim(line, joints+"-=─┌┐├┤")) == 0 && bytes.ContainsAny(bytes.Trim(line, joints), joints)
}
