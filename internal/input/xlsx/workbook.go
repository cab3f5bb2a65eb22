package xlsx

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/input/source"
)

// A workbook is what the sheets of an xlsx file share.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []sheet
	strings  []string
	isDate   []bool // for each cell style
	from1904 bool
	texts    strings.Builder // see keep
	// unopened says that the formulas are to be computed on opening, as a library asks. Their stored 0
	// is then a placeholder.
	unopened bool
}

type sheet struct {
	name, part string
	hidden     bool
}

const (
	workbookPart = "xl/workbook.xml"
	mostSheets   = 1000
)

func openWorkbook(src *source.Source) (*workbook, error) {
	archive, err := src.Zip()
	if err != nil {
		return nil, err
	}
	w := &workbook{parts: map[string]*zip.File{}}
	for _, member := range archive.File {
		w.parts[strings.ToLower(member.Name)] = member
	}
	worksheets := map[string]string{}
	err = w.eachElement("xl/_rels/workbook.xml.rels", func(x *xmlReader) error {
		target, absolute := strings.CutPrefix(x.attribute("Target"), "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		switch kind := path.Base(x.attribute("Type")); {
		case kind == "worksheet":
			worksheets[x.attribute("Id")] = target
		case kind == "sharedStrings" && w.strings == nil:
			return w.readStrings(target)
		case kind == "styles" && w.isDate == nil:
			return w.readStyles(target)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w, w.eachElement(workbookPart, func(x *xmlReader) error {
		if part := worksheets[x.attribute("id")]; x.is("sheet") && part != "" {
			state := x.attribute("state")
			w.sheets = append(w.sheets, sheet{x.attribute("name"), part, state != "" && state != "visible"})
		}
		// Excel writes a second workbookPr, without date1904, among its extensions.
		w.from1904 = w.from1904 || x.is("workbookPr") && x.isSet("date1904")
		w.unopened = w.unopened || x.is("calcPr") && x.isSet("fullCalcOnLoad")
		if len(w.sheets) > mostSheets {
			return fmt.Errorf("there are more than %d sheets, the limit; save the one that you need", mostSheets)
		}
		return nil
	})
}

func (w *workbook) readStrings(part string) error {
	w.strings = []string{}
	size := 0
	return w.eachElement(part, func(x *xmlReader) error {
		if !x.is("si") {
			return nil
		}
		text, _, err := x.value()
		const overhead = 32 // bytes that a string takes beyond its text
		size += len(text) + overhead
		if size > source.MaxRecord {
			return fmt.Errorf("the workbook has more than %s of text, the limit; save the sheet as CSV",
				source.ByteSize(source.MaxRecord))
		}
		w.strings = append(w.strings, w.keep(text))
		return err
	})
}

// readStyles finds the styles that show a number as a date or a time.
func (w *workbook) readStyles(part string) error {
	w.isDate = []bool{}
	custom, section := map[int]bool{}, ""
	return w.eachElement(part, func(x *xmlReader) error {
		id, _ := strconv.Atoi(x.attribute("numFmtId"))
		switch name := string(x.name); {
		case name == "cellXfs", name == "cellStyleXfs", name == "dxfs":
			section = name
		case name == "numFmt" && section == "":
			custom[id] = isDateFormat(x.attribute("formatCode"))
		case name == "xf" && section == "cellXfs":
			isDate, ok := custom[id]
			w.isDate = append(w.isDate, isDate || !ok && (14 <= id && id <= 22 || 45 <= id && id <= 47))
		}
		return nil
	})
}

// isDateFormat looks for the letters of a date outside the quoted, escaped and bracketed parts of a
// number format.
func isDateFormat(code string) bool {
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"':
			i += 1 + strings.IndexByte(code[i+1:], '"')
		case '[':
			i += 1 + strings.IndexByte(code[i+1:], ']')
		case '\\', '_', '*':
			i++
		case 'y', 'm', 'd', 'h', 's', 'Y', 'M', 'D', 'H', 'S':
			return true
		}
	}
	return false
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	member := w.parts[strings.ToLower(part)]
	if member == nil {
		return nil, damagedWorkbook(fmt.Errorf("%q is missing", part))
	}
	r, err := member.Open()
	return r, damagedWorkbook(err)
}

const largestBuffer = 256 << 10

// bufferSize is for a part that has been opened.
func (w *workbook) bufferSize(part string) int {
	return int(min(w.parts[strings.ToLower(part)].UncompressedSize64+1, largestBuffer))
}

// readAhead reads r on another core, which inflates the next piece of a part while this one parses the last.
// After stop, r is left alone.
func readAhead(r io.Reader) (_ io.Reader, stop func()) {
	out, in := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		pieces := bufio.NewWriterSize(in, largestBuffer/2)
		_, err := pieces.ReadFrom(r)
		_ = pieces.Flush() // it fails only after stop
		in.CloseWithError(err)
	})
	return out, func() {
		_ = out.Close()
		reading.Wait()
	}
}

func damagedWorkbook(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the workbook is damaged (%w); copy it or save it again", err)
}

// eachElement streams a part, and calls visit at the start of each element.
func (w *workbook) eachElement(part string, visit func(x *xmlReader) error) error {
	r, err := w.open(part)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	x := &xmlReader{in: r, buf: make([]byte, 0, w.bufferSize(part))}
	if cap(x.buf) == largestBuffer {
		var stop func()
		x.in, stop = readAhead(r)
		defer stop()
	}
	for {
		err := x.next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is damage
			return nil
		}
		if x.starts && err == nil {
			err = visit(x)
		}
		if err != nil {
			return err
		}
	}
}
