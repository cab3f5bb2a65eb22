package plots

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/font/sfnt"
	"pgregory.net/rapid"
)

const awkward = `α σ φ ρ ± − é <b>&"'(\)]]>`

// sample has a band that covers the middle of the page.
func sample() Figure {
	s := Series{X: []float64{0, 1}, Y: []float64{0, 0}, Low: []float64{0, 0}, High: []float64{1, 1}, Band: true}
	return Figure{Title: awkward, Panels: []Panel{{Y: Axis{Label: "Å" + awkward}, Series: []Series{s}}}}
}

func write(t testing.TB, f Figure, format Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f.Encode(&out, format); err != nil {
		t.Error(err)
	}
	return out.Bytes()
}

func TestSameBytesEachTime(t *testing.T) {
	cloud := noisy(2 * dense)
	cloud.Shape = Points
	f := sample()
	f.Panels = append(f.Panels, panel(cloud))
	for _, format := range []Format{PDF, SVG, PNG} {
		want := write(t, f, format)
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if !bytes.Equal(write(t, f, format), want) {
					t.Errorf("two %s files differ", format)
				}
			})
		}
		group.Wait()
	}
	if dates := regexp.MustCompile(`D:\d{4}`).FindAll(write(t, f, PDF), -1); slices.ContainsFunc(dates, func(d []byte) bool { return string(d) != "D:1970" }) {
		t.Errorf("the PDF is dated %s", dates)
	}
}

func TestSVGEscapesTextAndEmbedsItsGlyphs(t *testing.T) {
	file := write(t, sample(), SVG)
	var svg struct {
		Width string   `xml:"width,attr"`
		Style string   `xml:"style"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(file, &svg); err != nil {
		t.Fatal(err)
	}
	if svg.Width != "237.6pt" || !slices.Contains(svg.Texts, awkward) || len(file) > 60_000 {
		t.Errorf("%d bytes, %s wide, with texts %q", len(file), svg.Width, svg.Texts)
	}
	embedded := regexp.MustCompile(`base64,([^)]+)`).FindAllStringSubmatch(svg.Style, -1)
	if len(embedded) != 2 {
		t.Fatalf("%d fonts, want regular and bold", len(embedded))
	}
	for w, match := range embedded {
		ttf, _ := base64.StdEncoding.DecodeString(match[1])
		subset, err := sfnt.Parse(ttf)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range awkward {
			if !slices.Equal(outlineIn(t, subset, r), outlineIn(t, fonts()[w], r)) {
				t.Errorf("font %d has the wrong glyph for %q", w, r)
			}
		}
	}
}

func outlineIn(t *testing.T, f *sfnt.Font, r rune) sfnt.Segments {
	index, err := f.GlyphIndex(nil, r)
	if err != nil || index == 0 {
		t.Fatalf("no glyph for %q: %v", r, err)
	}
	outline, err := f.LoadGlyph(nil, index, em, nil)
	if err != nil {
		t.Fatal(err)
	}
	return outline
}

// checkBand wants a fifth of #0072b2 over white in the middle of the page.
func checkBand(t *testing.T, file []byte) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	got := color.NRGBAModel.Convert(img.At(size.X/2, size.Y/2)).(color.NRGBA)
	if math.Abs(float64(got.R)-204)+math.Abs(float64(got.G)-227)+math.Abs(float64(got.B)-240) > 4 {
		t.Errorf("the band is %v", got)
	}
	return img
}

func TestPNG(t *testing.T) {
	f := sample()
	f.Width = Wide
	file := write(t, f, PNG)
	if width := checkBand(t, file).Bounds().Dx(); width != 2070 || !bytes.Contains(file, []byte("pHYs\x00\x00\x2e\x23")) {
		t.Errorf("%d dots wide; want 2070, marked as 11811 a metre", width)
	}
}

func TestPDFEmbedsSubsets(t *testing.T) {
	if file := write(t, sample(), PDF); bytes.Count(file, []byte("/FontFile2")) != 2 || len(file) > 50_000 {
		t.Errorf("%d bytes with %d fonts", len(file), bytes.Count(file, []byte("/FontFile2")))
	}
}

func TestPopplerReadsThePDF(t *testing.T) {
	through := func(program string, args ...string) []byte {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
		cmd := exec.Command(program, args...)
		cmd.Stdin = bytes.NewReader(write(t, sample(), PDF))
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	if text := string(through("pdftotext", "-enc", "UTF-8", "-", "-")); !strings.Contains(text, awkward) {
		t.Errorf("the text is %q", text)
	}
	checkBand(t, through("pdftoppm", "-png", "-"))
}

func TestBadFiguresAreRefused(t *testing.T) {
	one, two, inf := []float64{1}, []float64{1, 2}, math.Inf(1)
	good, names := []Series{{X: one, Y: one}}, []string{"a"}
	for want, f := range map[string]Figure{
		"nothing to draw":                 {},
		"65 panels":                       {Panels: make([]Panel, 65)},
		"unknown width":                   {Panels: []Panel{{Series: good}}, Width: 9},
		"3 columns":                       {Panels: []Panel{{Series: good}}, Width: Narrow, Columns: 3},
		"panel b: there are no values":    {Panels: []Panel{{Series: good}, panel(line("", nan))}},
		"cannot be shared":                {Panels: []Panel{{Series: good}, {Series: good, Y: Axis{Log: true}}}, ShareY: true},
		"inches high":                     {Panels: slices.Repeat([]Panel{{Series: good}}, 64), Width: Narrow},
		"1 x values and 2 y values":       single(panel(Series{X: one, Y: two})),
		"0 upper limits":                  single(panel(Series{X: one, Y: one, Low: one})),
		"lower limit 2 is above":          single(panel(Series{X: one, Y: one, Low: two[1:], High: one})),
		`series "s": point 2: +Inf is`:    single(panel(line("s", 1, inf))),
		"unknown shape":                   single(panel(Series{X: one, Y: one, Shape: -1})),
		"unknown style":                   single(panel(Series{X: one, Y: one, Style: 99})),
		"201 series":                      single(Panel{Series: slices.Repeat(good, 201)}),
		"rule 1: NaN":                     single(Panel{Series: good, Rules: []Rule{{At: nan}}}),
		"rule 1: 0 has no place on a log": single(Panel{Series: good, Y: Axis{Log: true}, Rules: []Rule{{}}}),
		"strip 1: a limit is NaN":         single(Panel{Series: good, Strips: []Strip{{Low: nan}}}),
		"outside the 1 categories":        single(Panel{Series: good, X: Axis{Categories: names}}),
		"1 notes for 0 categories":        single(Panel{Series: good, RowNotes: names}),
		"histogram: +Inf":                 single(Panel{Histogram: []float64{inf}}),
		"needs linear axes":               single(Panel{Histogram: one, X: Axis{Log: true}}),
		"1 rows for 0 categories":         single(Panel{Counts: [][]int{{1}}}),
		"leaves no room":                  {Panels: slices.Repeat([]Panel{{Series: good}}, 30), Size: Size{2, 1}},
		"cannot be 0 by 2 inches":         {Panels: []Panel{{Series: good}}, Size: Size{0, 2}},
		"from 1 to 1 is empty":            single(Panel{Series: good, X: Axis{Range: &[2]float64{1, 1}}}),
		"bars need categories":            single(panel(Series{X: one, Y: one, Shape: Bars})),
		"heatmap: row 1: +Inf":            single(heatmap(Heatmap{Values: [][]float64{{inf}}})),
		"a count of -1":                   single(Panel{Counts: [][]int{{-1}}, X: Axis{Categories: names}, Y: Axis{Categories: names}}),
	} {
		var out bytes.Buffer
		if err := f.Encode(&out, SVG); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v and %d bytes, want an error with %q", err, out.Len(), want)
		}
	}
	if err := sample().Encode(io.Discard, "gif"); err == nil {
		t.Error("gif was accepted")
	}
}

func TestAnyNumbersGiveAFigureOrAnError(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{
		0, 1, 1 + 1e-15, 1 + 1e-11, nan, math.Inf(1), math.Inf(-1), maxValue, -maxValue, 1 / maxValue, 5e-324, 1e17,
	}))
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfN(number, 6, 6).Draw(t, "values")
		for _, p := range []Panel{
			{Series: []Series{{X: v[:2], Y: v[2:4]}}},
			{Series: []Series{{X: v[:2], Y: v[:2]}}, X: Axis{Log: true}, Y: Axis{Log: true}},
			{Series: []Series{{X: v[:1], Low: v[1:2], High: v[2:3]}}},
			{Series: []Series{{X: v[:1], Y: v[1:2]}}, Strips: []Strip{{Low: v[2], High: v[3]}}},
			{Histogram: v[3:5], Rules: []Rule{{At: v[5], Vertical: true}}},
			{Histogram: v[3:5]},
			{Series: Distributions(nil, v[:3], v[3:])},
			{Series: []Series{{X: v[:2], Y: v[2:4]}}, Y: Axis{Range: (*[2]float64)(v[4:]), Percent: true}},
			heatmap(Heatmap{Values: [][]float64{v[:2], v[2:4]}, Centre: &v[4]}),
		} {
			if p.check() != nil {
				continue
			}
			r := record(t, single(p))
			for _, drawn := range slices.Concat(r.fills, r.strokes) {
				if box := bounds(drawn.path); !(rect{0, 0, r.width, r.height}).holds(box) {
					t.Fatalf("%+v has a path at %v", p, box)
				}
			}
		}
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range []Format{PDF, SVG, PNG} {
		if err := sample().Encode(brokenWriter{}, format); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	cloud := noisy(1_000_000)
	cloud.Shape = Points
	for _, format := range []Format{PDF, SVG, PNG} {
		for name, f := range map[string]Figure{"small": sample(), "million": single(panel(cloud))} {
			b.Run(string(format)+"/"+name, func(b *testing.B) {
				for b.Loop() {
					write(b, f, format)
				}
			})
		}
	}
}
