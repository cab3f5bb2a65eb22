package dossier

// Power is what a design's sizes can show, before there are any data.
type Power struct {
	FewestNulls      int  // the random directions that a significant p takes
	MustBeatAllNulls bool // with one random direction ahead of cause's, p would not be significant

	ItemsToRefute int // for cause, where its outcome is a probability; otherwise 0

	// Where the outcome is 0 or 1: the swing that the items can detect if steering flips that share of
	// them, and the items that it takes to detect the margin. Otherwise they are 0.
	Flipped, DetectableSwing float64
	ItemsToDetect            int
}
