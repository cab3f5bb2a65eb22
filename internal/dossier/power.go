package dossier

// Power is what a design's sizes can show, before there are any data.
type Power struct {
	FewestNulls      int  // the random directions that a significant p takes
	MustBeatAllNulls bool // with one random direction ahead of cause's, p would not be significant

	// The fewest markers, or items that carry none, that can refute cause or trigger; and carry.
	UnitsToRefute, UnitsToRefuteCarry int

	// Where the outcome is 0 or 1: the swing that the items can detect if steering flips that share of
	// them, and the items that it takes to detect the margin. Otherwise they are 0.
	Flipped, DetectableSwing float64
	ItemsToDetect            int
}
