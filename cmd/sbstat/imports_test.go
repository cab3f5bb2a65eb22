package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only those of lower layers and its own
// subpackages, which belong to its layer.
var layers = [][]string{
	{"internal/parallel", "internal/memory", "internal/ascii"},
	{"internal/check", "internal/numeric", "internal/fault", "internal/atomicfile", "internal/progress", "internal/pattern", "internal/result", "internal/testkit"},
	{"internal/random", "internal/cluster", "internal/rates", "internal/tensor"},
	{"internal/sampling"},
	{"stats", "plots", "logistic"},
	{"bootstrap", "did", "nulls"},
	{"auroc"},
	{"internal/table", "internal/probe"},
	{"internal/phrase", "internal/option"},
	{"internal/analysis"},
	{"internal/input", "internal/figure", "internal/render"},
	{"internal/shape", "internal/job", "internal/sae", "internal/direction"},
	{"internal/study/items"},
	{"internal/study/registration"},
	{"internal/study/design"},
	{"internal/probefile"},
	{"internal/catalog", "internal/dossier"},
	{"internal/wording"},
	{"internal/study", "internal/report"}, // they meet only in the dossier
	{"internal/organism"},
	{"cmd", "bench"},
}

func layerOf(path string) (layer int, root string) {
	for i, roots := range layers {
		for _, root := range roots {
			if path == root || strings.HasPrefix(path, root+"/") {
				return i, root
			}
		}
	}
	return -1, ""
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/sbstat/sbstat/"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		layer, root := layerOf(from)
		if layer < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, path := range paths[1:] {
			to, ours := strings.CutPrefix(path, module)
			if toLayer, toRoot := layerOf(to); ours && toLayer >= layer && toRoot != root {
				t.Errorf("%s imports %s, which is not below it", from, to)
			}
			if strings.HasPrefix(path, "github.com/apache/arrow") && !slices.Contains([]string{"internal/input", "internal/job"}, root) {
				t.Errorf("%s imports Arrow, which stays inside input and job", from)
			}
		}
	}
}
