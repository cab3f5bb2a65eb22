package dossier

import "slices"

// A Role is what a direction was chosen for, on data that no verdict uses.
type Role string

// The roles.
const (
	BestDetector Role = "best_detector" // for detect and predict
	BestSwap     Role = "best_swap"     // for carry
	BestSteer    Role = "best_steer"    // for cause
	Window       Role = "window"        // the registered layers that are steered together
)

// A Row is one of a study's directions, and its answers. A question that was not asked of it has no Word.
type Row struct {
	Name      string // its first role, or "given"
	Roles     []Role // several, if directions coincide
	Direction Direction
	Halves    float64 // the cosine between its fits on two halves of the fit markers; NaN if that is not known

	Detect  Detect
	Carry   Carry
	Cause   Cause
	Predict Predict
}

// Is reports whether the direction was chosen for a role.
func (r Row) Is(role Role) bool { return slices.Contains(r.Roles, role) }

// A Cosine compares two directions at a layer that they share.
type Cosine struct {
	First, Second string
	Layer         int
	Cosine        float64
}

// DirectionPath returns where a report saves the direction of a name.
func DirectionPath(name string) string { return "directions/" + name + ".safetensors" }

// Same reports whether two directions of one study are one vector, wherever each acts.
func (d Direction) Same(other Direction) bool {
	return d.Fit == other.Fit && slices.Equal(d.Layers(), other.Layers())
}

// Layers returns those at which it acts.
func (d Direction) Layers() []int {
	if d.Window != nil {
		return d.Window
	}
	return []int{d.Layer}
}

// At returns its vector at a layer, or nil if it has none there.
func (d Direction) At(layer int) []float32 {
	i, width := slices.Index(d.Layers(), layer), len(d.Vector)/len(d.Layers())
	if i < 0 {
		return nil
	}
	return d.Vector[i*width : (i+1)*width]
}

// RowOf returns a direction's row of the grid, which is empty if it has none.
func (d *Dossier) RowOf(direction Direction) Row {
	for _, row := range d.Grid {
		if row.Direction.Same(direction) {
			return row
		}
	}
	return Row{}
}
