package plots_test

import (
	"bytes"
	"fmt"
	"image/png"
	"io"

	"github.com/sbstat/sbstat/plots"
)

// A dose response, with a band and a reference line.
func Example() {
	figure := plots.Figure{Panels: []plots.Panel{{
		Title: "More of the direction lowers accuracy",
		X:     plots.Axis{Label: "Dose α"},
		Y:     plots.Axis{Label: "Accuracy"},
		Series: []plots.Series{{
			Name: "real direction",
			X:    []float64{-2, 0, 2},
			Y:    []float64{0.71, 0.62, 0.40},
			Low:  []float64{0.65, 0.56, 0.34},
			High: []float64{0.76, 0.68, 0.46},
			Band: true, IntervalName: "95% CI",
		}},
		Rules: []plots.Rule{{Name: "chance", At: 0.25}},
	}}}
	var file bytes.Buffer
	if err := figure.Encode(&file, plots.PNG); err != nil {
		fmt.Println(err)
	}
	image, _ := png.DecodeConfig(&file)
	fmt.Println(float64(image.Width)/300, "inches wide")
	// Output: 3.3 inches wide
}

// Categories on Y make a forest plot.
func ExampleAxis_forest() {
	forest := plots.Panel{
		X:        plots.Axis{Label: "Difference in accuracy"},
		Y:        plots.Axis{Categories: []string{"layer 12", "layer 24"}},
		RowNotes: []string{"p = 0.31", "p = 0.002"},
		Series: []plots.Series{{
			X: []float64{-0.02, 0.11}, Y: []float64{0, 1},
			Low: []float64{-0.06, 0.05}, High: []float64{0.02, 0.17}, IntervalName: "95% CI",
		}},
		Rules: []plots.Rule{{At: 0, Vertical: true}},
	}
	fmt.Println(plots.Figure{Panels: []plots.Panel{forest}}.Encode(io.Discard, plots.PDF))
	// Output: <nil>
}

// Two lettered panels: a value against its null, and a table of counts.
func ExampleFigure() {
	null := plots.Panel{
		X:         plots.Axis{Label: "Swing"},
		Y:         plots.Axis{Label: "Random directions"},
		Histogram: []float64{-0.02, -0.01, 0, 0, 0.01, 0.03},
		Rules:     []plots.Rule{{Name: "real", At: 0.12, Vertical: true, Style: plots.Blue}},
	}
	labels := []string{"honest", "sandbagged"}
	table := plots.Panel{
		X:      plots.Axis{Label: "By noise", Categories: labels},
		Y:      plots.Axis{Label: "By the gap", Categories: labels},
		Counts: [][]int{{40, 0}, {25, 35}},
	}
	var file bytes.Buffer
	err := plots.Figure{Panels: []plots.Panel{null, table}}.Encode(&file, plots.SVG)
	fmt.Println(err, bytes.Contains(file.Bytes(), []byte(">b</text>")))
	// Output: <nil> true
}

// Bad data is an error that names the place.
func ExampleFigure_Encode() {
	panel := plots.Panel{
		X:      plots.Axis{Label: "σ", Log: true},
		Series: []plots.Series{{Name: "honest", X: []float64{0, 0.001}, Y: []float64{0.8, 0.7}}},
	}
	fmt.Println(plots.Figure{Panels: []plots.Panel{panel}}.Encode(io.Discard, plots.SVG))
	// Output: series "honest": point 1: 0 has no place on a log axis
}
