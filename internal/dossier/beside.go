package dossier

import "github.com/sbstat/sbstat/internal/result"

// Words is how well the prompts' words alone tell the concept's sides apart. It decides no verdict.
type Words struct {
	*Finding
	AUROC result.Row
	Diff  result.Row // the direction's less that
}

// Further is a further outcome's mean in each arm, and any difference between them.
type Further struct {
	*Finding              // nil if too few replies have the outcome
	Means    []result.Row // of the arms that were asked
	Diff     *result.Row
}

// A DoseLimit says why the judged doses stop short of the registered ones.
type DoseLimit struct {
	Registered, Coherent float64 // the largest size of each
	ByKL                 bool    // and not by the answers or the replies
}
