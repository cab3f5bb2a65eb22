package input

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// A shard is one file of a table that may be split over a folder.
type shard struct {
	path      string
	constants []source.Constant // from --name, and from folders named key=value as pyarrow and polars write them
}

// shardsAt returns the file at path, or the shards under the folder there in natural order.
func (f *Files) shardsAt(path string) ([]shard, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		columns, ok := f.names.match(path)
		if !ok && err == nil {
			return nil, fault.Usage("%s does not match %s; correct the pattern, or leave the file out", path, f.names)
		}
		return []shard{{path, columns}}, nil
	}
	names, err := listFolder(path)
	names = withoutCaches(names)
	if err == nil && f.names != nil {
		names, err = f.keepMatching(path, names)
	}
	if err == nil && !f.names.settleKind() {
		names, err = oneKind(names)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	shards := make([]shard, len(names))
	for i, name := range names {
		file := filepath.Join(path, filepath.FromSlash(name))
		columns, _ := f.names.match(file) // the others have been left out
		shards[i] = shard{file, append(columns, partitionOf(name)...)}
	}
	return shards, nil
}

// isCache knows the files in which Hugging Face's datasets keeps the results of map and filter, which
// hold the rows of the dataset beside them again.
func isCache(name string) bool {
	return strings.HasPrefix(filepath.Base(name), "cache-") && filepath.Ext(name) == ".arrow"
}

// withoutCaches leaves out each cache that lies beside a dataset among the paths.
func withoutCaches(paths []string) []string {
	datasets := map[string]bool{}
	for _, name := range paths {
		if !isCache(name) && filepath.Ext(name) == ".arrow" {
			datasets[filepath.Dir(name)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return isCache(name) && datasets[filepath.Dir(name)]
	})
}

// keepMatching leaves out the files that --name does not match, and counts those that could be tables.
func (f *Files) keepMatching(folder string, names []string) (kept []string, err error) {
	var skipped, companions []string
	var matches [][]string
	for _, name := range names {
		if columns, ok := f.names.match(filepath.Join(folder, name)); ok {
			var values []string
			for _, c := range columns {
				values = append(values, c.Value)
			}
			kept, matches = append(kept, name), append(matches, values)
		} else if !isSideFile(path.Base(name)) {
			skipped = append(skipped, name)
		}
	}
	if kept == nil {
		return nil, fault.Usage("no file matches %s, which must cover the end of a path from a / on; "+
			"the files are %s", f.names, cmp.Or(table.List(skipped, 10), "none"))
	}
	if kept, companions = pattern.Apart(kept, matches); companions != nil {
		f.notes = append(f.notes, CompanionNote(f.names[0].String(), companions)...)
	}
	if skipped != nil {
		f.notes.Add("skipped_files", "skipped %d of the %d files in %s (%s): if they belong, "+
			"widen --name or add another",
			len(skipped), len(skipped)+len(kept), folder, table.List(skipped, 3))
	}
	return kept, nil
}

// listFolder returns the files below a folder that are not hidden, in natural order.
func listFolder(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isHidden(entry.Name()) && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	slices.SortFunc(names, ascii.CompareNaturally)
	return names, err
}

// isHidden knows hidden and working files and folders, Spark's _SUCCESS and Excel's ~$ locks. A
// partition's key may start with anything.
func isHidden(name string) bool {
	return strings.ContainsAny(name[:1], "._~") && !strings.Contains(name, "=")
}

// isSideFile goes by the whole name where a shard, such as desktop.csv, could have the same stem.
func isSideFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "~") ||
		slices.Contains([]string{"readme", "license", "licence"}, strings.TrimSuffix(name, ".txt")) ||
		slices.Contains([]string{"thumbs.db", "desktop.ini"}, name) ||
		slices.Contains([]string{
			".md", ".rst", ".crc", ".lock", ".log", ".tmp", ".partial", ".sha256",
			".yaml", ".yml", ".toml", ".py", ".html", ".pdf", ".png", ".svg",
		}, path.Ext(name))
}

// isMetadata knows the JSON files that tools write beside their results.
func isMetadata(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), ".json")
	return strings.HasPrefix(stem, "results_") || slices.Contains([]string{
		"config", "dataset_info", "eval-set", "index", "info", "listing", "logs",
		"manifest", "meta", "metadata", "schema", "state",
	}, stem)
}

// oneKind leaves out side files, and metadata, which is any .json or .txt file beside Arrow or Parquet, and only the
// well-known ones beside text. It refuses two kinds of table, as they are often the same rows twice.
func oneKind(names []string) ([]string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return isSideFile(path.Base(name)) })
	isBinary := func(name string) bool {
		return slices.Contains([]string{".arrow", ".arrows", ".feather", ".ipc", ".parquet"}, source.KindOf(name))
	}
	binary := slices.ContainsFunc(names, isBinary)
	onlyJSON := !slices.ContainsFunc(names, func(name string) bool { return source.KindOf(name) != ".json" })
	byKind := map[string][]string{}
	var kinds []string
	for _, name := range names {
		kind := source.KindOf(name)
		if kind == ".txt" && binary || kind == ".json" && (binary || !onlyJSON && isMetadata(name)) {
			continue
		}
		if byKind[kind] == nil {
			kinds = append(kinds, kind)
		}
		byKind[kind] = append(byKind[kind], name)
	}
	switch len(kinds) {
	case 0:
		return nil, errors.New("the folder holds no table; name a file or a folder of shards")
	case 1:
		return byKind[kinds[0]], nil
	}
	return nil, fmt.Errorf("the folder holds files of several kinds, such as %s and %s; "+
		"name the files that you mean, or pick them with --name",
		byKind[kinds[0]][0], byKind[kinds[1]][0])
}

func partitionOf(name string) []source.Constant {
	var partition []source.Constant
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		key, value, ok := strings.Cut(folder, "=")
		if !ok {
			continue
		}
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		} else if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		partition = append(partition, source.Constant{Name: key, Value: value})
	}
	return partition
}
