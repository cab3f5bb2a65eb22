package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/sbstat/sbstat/internal/table"
)

// Zip returns the source as a zip archive. Its members may be deflated or in zstd, and together
// they are within the expansion limit; archive/zip holds each to its declared size and checksum.
func (src *Source) Zip() (*zip.Reader, error) {
	if src.archive != nil {
		return src.archive, nil
	}
	if !src.StartsWith("PK") {
		return nil, zip.ErrFormat
	}
	archive, err := zip.NewReader(src, src.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is ever written to disk
		return nil, fmt.Errorf("the zip archive is damaged or cut short (%w); copy the file again", err)
	}
	room := uint64(ExpansionLimit(src.Given.Size()))
	for _, member := range archive.File {
		if member.UncompressedSize64 > room {
			return nil, tooLarge(ExpansionLimit(src.Given.Size()))
		}
		room -= member.UncompressedSize64
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, unzstd())
	src.archive = archive
	return archive, nil
}

// unzstd keeps a pool of decoders, which all archives share. Each allocates the window that a frame
// asks for, so that is held to four times what zstd uses at its highest ordinary level.
var unzstd = sync.OnceValue(func() zip.Decompressor {
	return zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(32 << 20))
})

// HasMember reports whether the source is a zip archive with a member whose name matches.
func (src *Source) HasMember(match func(name string) bool) bool {
	archive, err := src.Zip()
	return err == nil && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return match(f.Name) })
}

// onlyMember returns the table in an archive that merely compresses one, or nil.
func (src *Source) onlyMember() *zip.File {
	archive, err := src.Zip()
	if err != nil {
		return nil
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		return strings.HasSuffix(f.Name, "/") || strings.HasPrefix(path.Base(f.Name), ".")
	})
	if len(members) != 1 || path.Ext(members[0].Name) == ".npy" {
		return nil
	}
	if name := members[0].Name; name == "header.json" || name == "_journal/start.json" {
		return nil // an Inspect log that has no samples yet
	}
	return members[0]
}

// refuseZip explains an archive that no format claims.
func (src *Source) refuseZip() error {
	archive, err := src.Zip()
	if err != nil {
		return err
	}
	var names []string
	for _, member := range archive.File {
		names = append(names, member.Name)
	}
	if slices.Contains(names, "content.xml") || slices.Contains(names, "xl/workbook.bin") {
		return errors.New("this kind of workbook (.ods or .xlsb) is not read; save it as .xlsx or CSV")
	}
	return fmt.Errorf("this zip archive is neither a workbook nor an Inspect log, or it is damaged; "+
		"unpack it and name the table. It holds %s",
		table.List(names, 5))
}
