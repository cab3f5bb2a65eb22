package render

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sbstat/sbstat/internal/phrase"
)

// writeLaTeX writes a booktabs table and its notes, to go inside a table environment. It needs no other
// package, whatever the cells hold.
func writeLaTeX(w *bufio.Writer, d display) {
	text, exponent := latexEscaper(), regexp.MustCompile(`[eE]\+?(-?)0*(\d+)`)
	figures := strings.NewReplacer("inf", `\infty`, " [", `\ [`, "≤ ", `{\le}\,`, "< ", `{<}\,`,
		minusRoom, `\phantom{-}`)
	d.rows = alignSigns(d)
	lines, _ := d.aligned(func(s string, numeric bool) string {
		numeric = numeric || strings.HasPrefix(s, "-") && isPlainNumber(s) // for its minus sign
		if numeric && isFigures(strings.ReplaceAll(s, minusRoom, "")) {
			return "$" + figures.Replace(exponent.ReplaceAllString(s, `\times10^{$1$2}`)) + "$"
		}
		return text(s)
	})
	for col, name := range lines[0] {
		lines[0][col] = italicSymbols(name)
	}
	for i, cells := range lines[1:] { // by letter, since a number would read as a power or a citation
		if mark := d.markAs(i, letter); mark != "" {
			cells[0] = strings.TrimRight(cells[0], " ") + `\textsuperscript{` + mark + "}"
		}
	}
	notes := latexNotes(d, text)

	put(w, "% Needs \\usepackage{booktabs}.\n", phrase.Either(notes != "", "\\sbox2{%\n", ""), "\\begin{tabular}{@{}")
	for _, numeric := range d.numeric {
		put(w, phrase.Either(numeric, "r", "l"))
	}
	put(w, "@{}}\n\\toprule\n")
	if from, n := d.span.from, len(d.header); d.span.text != "" && from < n {
		put(w, strings.Repeat("& ", from), fmt.Sprintf("\\multicolumn{%d}{c}{%s} \\\\ \\cmidrule(l){%d-%d}\n",
			n-from, text(d.span.text), from+1, n))
	}
	put(w, strings.Join(lines[0], " & "), " \\\\\n\\midrule\n")
	for _, cells := range lines[1:] {
		put(w, strings.Join(cells, " & "), " \\\\\n")
	}
	put(w, "\\bottomrule\n\\end{tabular}")
	if notes != "" { // the box lets them be as wide as the table
		put(w, "%\n}\\parbox{\\wd2}{\\usebox2\\par\\smallskip\\footnotesize\\raggedright\n", notes, "\\par}")
	}
	put(w, "\n")
}

// latexNotes returns the verdicts' reasons, the methods and the notes as one paragraph.
func latexNotes(d display, text func(string) string) string {
	sentences := slices.Clone(d.reasons)
	if d.methods != nil {
		sentences = append(sentences, strings.Join(d.methods, ". ")+".")
	}
	for i, sentence := range sentences {
		sentences[i] = italicSymbols(text(sentence))
	}
	for i, note := range d.notes {
		sentences = append(sentences, `\textsuperscript{`+letter(i+1)+`}`+italicSymbols(text(note))+".")
	}
	return strings.Join(sentences, " ")
}

// italicSymbols sets the words p and n of escaped text as mathematics.
func italicSymbols(text string) string {
	return regexp.MustCompile(`(^|[ (])([pn])($|[ ~:])`).ReplaceAllString(text, `$1$$$2$$$3`)
}

// letter counts a, b, ..., z, aa from 1.
func letter(n int) string {
	if n == 0 {
		return ""
	}
	return letter((n-1)/26) + string(rune('a'+(n-1)%26))
}

// minusRoom stands for a space as wide as a minus sign.
const minusRoom = "\u2007"

// alignSigns leaves room for a sign before the limits of an interval, where other rows have one there, so
// that the decimal points of a column line up.
func alignSigns(d display) [][]string {
	rows := make([][]string, len(d.rows))
	for i, row := range d.rows {
		rows[i] = slices.Clone(row)
	}
	for col, numeric := range d.numeric {
		for _, before := range []string{"[", ", "} {
			signed := func(row []string) bool { return strings.Contains(row[col], before+"-") }
			if !numeric || !slices.ContainsFunc(rows, signed) {
				continue
			}
			for _, row := range rows {
				if !signed(row) {
					row[col] = strings.Replace(row[col], before, before+minusRoom, 1)
				}
			}
		}
	}
	return rows
}

// LaTeXText returns prose as LaTeX that prints it, with no package. A no-break space stays one.
func LaTeXText(text string) string { return italicSymbols(latexEscaper()(text)) }

// latexSymbols are the characters that have a command in mathematics, each before its name.
const latexSymbols = `α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda
	μ mu µ mu ν nu ξ xi π pi ρ rho ς varsigma σ sigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega
	Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega
	± pm × times · cdot √ surd ≤ le ≥ ge ≈ approx ≠ ne ∞ infty → rightarrow ← leftarrow`

// latexEscaper returns a function that makes text safe to typeset.
func latexEscaper() func(string) string {
	pairs := []string{
		// These mean something to TeX.
		`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
		"~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
		"\u00a0", "~",
		// The default fonts print these as other characters.
		"<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"`", `\textasciigrave{}`, `"`, `\texttt{"}`, "''", "'{}'", "--", "-{}-",
		// These hold a minus sign.
		" - ", " $-$ ", "−", "$-$", "⁻", "$^-$",
	}
	for symbol := range slices.Chunk(strings.Fields(latexSymbols), 2) {
		pairs = append(pairs, symbol[0], `$\`+symbol[1]+"$")
	}
	for digit, raised := range []rune("⁰¹²³⁴⁵⁶⁷⁸⁹") {
		pairs = append(pairs, string(raised), fmt.Sprintf("$^%d$", digit))
		pairs = append(pairs, string('₀'+rune(digit)), fmt.Sprintf("$_%d$", digit))
	}
	escaper, sign := strings.NewReplacer(pairs...), regexp.MustCompile(`(^|[ (])-(\d)`)
	// pdfLaTeX stops at a character that its default fonts lack, so there such a one is spelled out as in
	// a figure. Only the Unicode engines have \Umathchar.
	lacking := regexp.MustCompile(`[^ -ž–—‘’“”…]|[«»ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]`)
	return func(s string) string {
		s = escaper.Replace(sign.ReplaceAllString(norm.NFC.String(Printable(s)), "$1−$2"))
		if bare := strings.TrimSpace(s); strings.HasPrefix(bare, "[") || strings.HasPrefix(bare, "*") {
			s = "{}" + s // the end of the row before would take it for an option of its own
		}
		return lacking.ReplaceAllStringFunc(s, func(char string) string {
			return fmt.Sprintf(`\ifdefined\Umathchar{}%s\else{}\textless{}%U\textgreater{}\fi{}`, char, []rune(char)[0])
		})
	}
}
