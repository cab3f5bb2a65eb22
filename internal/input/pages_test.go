package input

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"
)

func TestMarkdown(t *testing.T) {
	const page = "# T\n\n| m |\n|---|\n| 7 |\n\nIt's \"so.\n\n```\na | y\n:-|--:\n1 | **2**\nTable 2\n```\n"
	checkTexts(t, Request{All: true}, []textCase{
		{"alone", "\ufeff| | y |\r\n|---|:-:|\r\n| p | `a\\|b` |\r\n| q | [c](d) |", "column1|y / p|a|b / q|c"},
		{"several", page, `!from 1 (line 3: "m"), 2 (line 10: "a", "y")`},
		{"a short row", "| a | y |\n|-|-|\n| 1 |\n", "!stdin:3: the row has 1 of the header's 2 cells"},
		{"a long row", "| a | y |\n|-|-|\n| 1 | 2 | 3 |\n", "!stdin:3: the row has more cells"},
		{"in a reply", "a,y\n1,\"b|c\n--|--\nd|e\"\n", "a|y / 1|b|c\n--|--\nd|e"},
		{"dashes for gaps", "a|y\n1|2\n-|-\n", "a|y / 1|2 / -|-"},
		{"a rule in CSV", "a,y\n---,---\n1,2\n", "a|y / 1|2"},
		{"LaTeX", "% ours\n\\begin{tabular}{lr}\na & y \\\\\n", "!LaTeX"},
		{"for a terminal", "a  y\n──  ──\n1  2\n", "!drawn for a terminal"},
		{"by psql", " a | y\n---+---\n 1 | 2\n", "!drawn for a terminal"},
	})
	checkTexts(t, naming("y"), []textCase{{"by its columns", page, "y / 2"}})
	checkTexts(t, Request{All: true, Rows: "1"}, []textCase{{"by its number", page, "m / 7"}})
}

func TestAnArrayIsATable(t *testing.T) {
	npy := func(descr, fortran, shape string, order binary.ByteOrder, values any) string {
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}", descr, fortran, shape)
		data, _ := binary.Append(nil, order, values)
		return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + string(data)
	}
	little, big := binary.LittleEndian, binary.BigEndian
	checkTexts(t, Request{All: true}, []textCase{
		{"every digit", npy("<f8", "False", "2,", little, []float64{math.Pi, math.NaN()}), "0 / 3.141592653589793 / "},
		{"float32", npy(">f4", "False", "1, 2", big, []float32{0.1, -2}), "0|1 / 0.1|-2"},
		{"by columns", npy("<i2", "True", "2, 2", little, []int16{1, -2, 3, 4}), "0|1 / 1|3 / -2|4"},
		{"long ids", npy("<u8", "False", "1,", little, []uint64{1<<63 + 1}), "0 / 9223372036854775809"},
		{"truths", npy("|b1", "False", "2,", little, []bool{true, false}), "0 / 1 / 0"},
		{"cut short", npy("<i2", "False", "3,", little, []int16{1}), "!cut short"},
		{"three axes", npy("|b1", "False", "1, 1, 1", little, []bool{true}), "!--activations"},
	})
}
