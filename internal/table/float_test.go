package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkShort holds parseShort to strconv, and reports whether it took the text.
func checkShort(t *testing.T, text string) bool {
	got, ok := parseShort(text)
	if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Helper()
		t.Fatalf("%q: got %v, strconv gives %v, %v", text, got, want, err)
	}
	return ok
}

func TestParseShortAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := random.NormFloat64()
		digits := random.Uint64N(1e19) >> random.IntN(64)
		// An odd number of 54 bits lies half way between two floats, and so does a half of it.
		tie := 1<<53 | random.Uint64N(1<<53) | 1
		for _, text := range []string{
			strconv.FormatFloat(x, 'f', -1, 64),
			strconv.FormatFloat(x, 'e', random.IntN(19), 64),
			strconv.FormatUint(digits, 10) + "e" + strconv.Itoa(random.IntN(55)-27),
			strconv.FormatUint(tie<<random.IntN(9), 10),
			strconv.FormatUint(tie*125+random.Uint64N(3)-1, 10) + "e-3",
		} {
			if !checkShort(t, text) {
				t.Fatalf("%q was declined", text)
			}
		}
	}
}

func TestNumbersAddedTogetherAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := []string{"-0", "007", "1.", ".5", "-", ".", "1.2.3", "--1", "1:", "/1", "1 2", "9999999.9999999", "12345678", "é", "-.", "-.5", "..", "1..", "-1234.567", "1,"}
	for range 20_000 {
		x := random.NormFloat64() * math.Pow10(random.IntN(10))
		cells = append(cells, strconv.FormatFloat(x, 'f', random.IntN(10), 64))
	}
	c := NewColumn("x", Number, 0)
	c.AddCells(cellsOf(cells))
	for i, cell := range cells {
		want, err := strconv.ParseFloat(cell, 64)
		if _, bad := c.badAt(i); bad != (err != nil) || !bad && math.Float64bits(c.numbers[i]) != math.Float64bits(want) {
			t.Fatalf("%q: got %v", cell, c.numbers[i])
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{
		"0", "-0", "-", ".", "1.", ".5", "1e", "1e+", "1E-05", "9007199254740993", "9007199254740991.5", "0.12345678:",
		"18446744073709551616", "0.000000012345678901234567", "9999999999999999999e27", "1e-27", "1_0", "0x1p2", "45%", "−1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkShort(t, text)
		if x, ok := ParseOutcome(text); ok {
			if back, _ := ParseNumber(FormatNumber(x)); back != x && !math.IsNaN(x) {
				t.Fatalf("%q is %v, which reads back as %v", text, x, back)
			}
		}
	})
}

func BenchmarkParseNumber(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 1<<14)
	for i := range texts {
		texts[i] = FormatNumber(random.NormFloat64())
	}
	for name, parse := range map[string]func(string) (float64, bool){"ours": ParseNumber, "strconv": parseDecimal} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				parse(texts[i%len(texts)])
			}
		})
	}
}

func TestAppendShortAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		rounded := float64(1+random.Int64N(1e16)>>random.IntN(54)) / math.Pow10(random.IntN(10))
		for _, x := range []float64{rounded, -rounded, math.Nextafter(rounded, 0), 1e7, 1e7 - 1e-8, 1e20} {
			got, ok := appendShort([]byte("x"), x)
			want := strconv.FormatFloat(x, 'f', -1, 64)
			whole, decimals, _ := strings.Cut(strings.TrimPrefix(want, "-"), ".")
			if isShort := len(whole) <= 7 && len(decimals) <= 8; ok != isShort || ok && string(got) != "x"+want {
				t.Fatalf("%s: got %q and %t", want, got, ok)
			}
		}
	}
}

func BenchmarkAddCells(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name string
		use  Use
		cell func() string
	}{
		{"bits", Number, func() string { return strconv.Itoa(random.IntN(2)) }},
		{"counts", Number, func() string { return strconv.Itoa(random.IntN(1e6)) }},
		{"rounded", Number, func() string { return strconv.FormatFloat(random.NormFloat64(), 'f', 6, 64) }},
		{"full", Number, func() string { return FormatNumber(random.NormFloat64()) }},
		{"letters", Text, func() string { return string(rune('A' + random.IntN(4))) }},
		{"topics", Text, func() string { return "topic " + strconv.Itoa(random.IntN(500)) }},
	} {
		cells := make([]string, 1<<15)
		for i := range cells {
			cells[i] = c.cell()
		}
		b.Run(c.name, func(b *testing.B) {
			spans, piece := cellsOf(cells), NewColumn("x", c.use, 0)
			for b.Loop() {
				piece.Reset()
				piece.AddCells(spans)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(cells)), "ns/cell")
		})
	}
}
