package render

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"
)

// writeLaTeX writes a booktabs table and its notes, to go inside a table environment. Its own symbols
// become commands, so it needs no other package and works with every engine.
func writeLaTeX(w *bufio.Writer, d display) {
	escaper := strings.NewReplacer(`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
		"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"[", "{[}", "]", "{]}", "*", "{*}", "--", "-{}-", " - ", " $-$ ", "`", `\textasciigrave{}`,
		"β", `$\beta$`, "γ", `$\gamma$`, "δ", `$\delta$`, "Δ", `$\Delta$`, "ε", `$\varepsilon$`, "κ", `$\kappa$`,
		"λ", `$\lambda$`, "μ", `$\mu$`, "τ", `$\tau$`, "θ", `$\theta$`, "→", `$\rightarrow$`,
		"α", `$\alpha$`, "σ", `$\sigma$`, "φ", `$\varphi$`, "ρ", `$\rho$`, "±", `$\pm$`, "≤", `$\le$`, "≥", `$\ge$`,
		"−", "$-$", "×", `$\times$`, "√", `$\surd$`, "²", `$^2$`)
	text := func(s string) string { return escaper.Replace(Printable(s)) }
	exponent := regexp.MustCompile(`[eE]\+?(-?)0*(\d+)`)
	lines, _ := d.aligned(func(s string, numeric bool) string {
		if !numeric || !strings.ContainsAny(s, "0123456789") {
			return text(s)
		}
		return "$" + exponent.ReplaceAllString(s, `\times10^{$1$2}`) + "$"
	})

	put(w, "% Needs \\usepackage{booktabs}.\n\\begin{tabular}{")
	for _, numeric := range d.numeric {
		put(w, map[bool]string{false: "l", true: "r"}[numeric])
	}
	if d.marks != nil {
		put(w, "@{}l")
	}
	put(w, "}\n\\toprule\n", strings.Join(lines[0], " & "), " \\\\\n\\midrule\n")
	for i, cells := range lines[1:] {
		if d.startsGroup(i) {
			put(w, "\\addlinespace\n")
		}
		put(w, strings.Join(cells, " & "), qualifier(` & \,\textsuperscript{`, d.mark(i), "}"), " \\\\\n")
	}
	put(w, "\\bottomrule\n\\end{tabular}\n")

	var paragraphs []string
	for _, reason := range d.reasons {
		paragraphs = append(paragraphs, text(reason))
	}
	if d.methods != nil {
		paragraphs = append(paragraphs, "Methods. "+text(strings.Join(d.methods, ". "))+".")
	}
	for i, note := range d.notes {
		paragraphs = append(paragraphs, `\textsuperscript{`+strconv.Itoa(i+1)+"}"+text(note)+".")
	}
	if paragraphs != nil {
		put(w, "\\par\\smallskip{\\footnotesize\\raggedright\n", strings.Join(paragraphs, "\\par\n"), "\\par}\n")
	}
}
