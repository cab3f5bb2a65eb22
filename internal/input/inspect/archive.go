package inspect

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
)

const (
	evalHeader = "header.json"
	evalStart  = "_journal/start.json"
)

// Sniff reports whether src is a log in the .eval format.
func Sniff(src *source.Source) bool {
	return src.HasMember(func(name string) bool { return name == evalHeader || name == evalStart })
}

// Read reads an Inspect log in the .eval format. It does not use summaries.json, whose values
// are shortened.
func Read(src *source.Source, q *source.Query) (*source.Part, error) {
	members, samples, err := evalMembers(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	log := &evalLog{req: q.Request, samples: make([]inspectSample, len(samples))}
	header := members[evalHeader]
	if header == nil { // the eval has not finished
		header = members[evalStart]
	}
	var s jsonscan.Scanner
	readHeader := func() { s.Members(func(key string) { log.readHeader(&s, key) }) }
	if err := readMember(&s, src, header, readHeader); err != nil {
		return nil, err
	}
	batches := (len(samples) + evalBatch - 1) / evalBatch
	err = parallel.InOrder(batches, func() parallel.Worker {
		return &evalWorker{src: src, q: q, log: log, members: members, names: samples}
	})
	if err != nil {
		return nil, err
	}
	return log.part(src, q)
}

// evalMembers returns the last member of each name, and the names of the samples.
func evalMembers(src *source.Source) (members map[string]*zip.File, samples []string, err error) {
	archive, err := src.Zip()
	if err != nil {
		return nil, nil, err
	}
	members = make(map[string]*zip.File, len(archive.File))
	for _, member := range archive.File {
		earlier := members[member.Name]
		members[member.Name] = member
		if earlier == nil && isEvalSample(member.Name) {
			samples = append(samples, member.Name)
			continue
		}
		// No checksum covers the names, and a damaged one would hide a sample.
		if !nameIsIntact(src, member) || earlier != nil && !nameIsIntact(src, earlier) {
			return nil, nil, fmt.Errorf("the zip archive is damaged at %q; copy the file again", member.Name)
		}
	}
	return members, samples, nil
}

// isEvalSample knows samples/ID_epoch_N.json, and samples/ID_epoch_N/sample.json for a sample that
// is stored in pieces. An id may hold slashes.
func isEvalSample(name string) bool {
	stem, ok := strings.CutSuffix(name, "/sample.json")
	if !ok {
		stem, ok = strings.CutSuffix(name, ".json")
	}
	rest := strings.TrimRight(stem, "0123456789")
	return ok && strings.HasPrefix(name, "samples/") && rest != stem && strings.HasSuffix(rest, "_epoch_")
}

// nameIsIntact reports whether the name in the archive's directory is also in the member's own header.
func nameIsIntact(src *source.Source, member *zip.File) bool {
	end, err := member.DataOffset()
	if err != nil {
		return false
	}
	const fixed, mostExtra = 30, 1024 // bytes before the name, and after it
	start := max(0, end-int64(fixed+len(member.Name)+mostExtra))
	before, err := src.Bytes(start, end-start)
	at := bytes.LastIndex(before, []byte("PK\x03\x04"))
	for ; err == nil && at >= 0; at = bytes.LastIndex(before[:at], []byte("PK\x03\x04")) {
		if header := before[at:]; len(header) >= fixed {
			name, extra := int(header[26])|int(header[27])<<8, int(header[28])|int(header[29])<<8
			if fixed+name+extra == len(header) {
				return string(header[fixed:fixed+name]) == member.Name
			}
		}
	}
	return false
}

// readMember points the scanner at a member for read, and then reaches the end, where the checksum is tested.
func readMember(s *jsonscan.Scanner, src *source.Source, member *zip.File, read func()) error {
	r, err := member.Open()
	if err != nil {
		return fmt.Errorf("%s: %q is damaged (%w); copy the file again", src.Name, member.Name, err)
	}
	defer func() { _ = r.Close() }()
	s.Reset(r, source.Position{Line: 1})
	read()
	s.End()
	if s.Err != nil {
		return fmt.Errorf("%s: in %q: %w", src.Name, member.Name, s.Err)
	}
	return nil
}

// evalBatch is the number of samples that a worker reads at a time.
const evalBatch = 32

type evalWorker struct {
	src     *source.Source
	q       *source.Query
	log     *evalLog
	members map[string]*zip.File
	names   []string
	scanner jsonscan.Scanner
	err     error
}

func (w *evalWorker) Prepare(batch int) {
	s := &w.scanner
	for i := batch * evalBatch; i < min((batch+1)*evalBatch, len(w.names)) && w.err == nil; i++ {
		member, sample := w.members[w.names[i]], &w.log.samples[i]
		w.err = readMember(s, w.src, member, func() { *sample = w.log.readSample(s) })
		if folder, file := path.Split(member.Name); file == "sample.json" && w.err == nil {
			if metadata := w.members[folder+"metadata.json"]; metadata != nil {
				w.err = readMember(s, w.src, metadata, func() { sample.metadata = w.log.readMetadata(s) })
			}
		}
		w.q.Advance(int64(member.CompressedSize64))
	}
}

func (w *evalWorker) Commit(int) error { return w.err }
