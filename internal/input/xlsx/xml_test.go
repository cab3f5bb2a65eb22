package xlsx

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestACellInEveryFormThatXMLAllows(t *testing.T) {
	for cell, want := range map[string]string{
		`<c t="str"><v>a &lt; b &#233;</v></c>`:                            "str|a < b é",
		`<?xml version="1.0"?><x:c st="1" t = 'a>"b'><x:v>1</x:v ></x:c>`:  `a>"b|1`,
		`<c r="t=" x:t="&amp;"><v>a<!-- > -->b<![CDATA[<&amp;>]]></v></c>`: "&|ab<&amp;>",
		`<c><is><r><t>a</t></r><rPh><t>z</t></rPh><t/><t>b</t></is> </c>`:  "|ab",
		`<c t="n"/>`:        "n|",
		`<c><v>1</v>`:       "damaged",
		`<c><v>1<></v></c>`: "damaged",
	} {
		x := &xmlReader{in: iotest.OneByteReader(strings.NewReader(cell))}
		if err := x.next(); err != nil {
			t.Fatal(err)
		}
		got := x.attribute("t") + "|"
		text, _, err := x.value()
		if got += string(text); err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%s: got %q, %v; want %q", cell, got, err, want)
		}
	}
}
