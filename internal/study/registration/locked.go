package registration

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Locked is a registration as a study's lock holds it. A setting that the study's file leaves out keeps
// this value, so a later release's defaults change no study that has begun.
type Locked struct {
	Spec  Spec
	Depth int // of its model
}

// settings returns each setting of a registration by its dotted key.
func settings(s *Spec) map[string]reflect.Value {
	all := map[string]reflect.Value{}
	var walk func(prefix string, table reflect.Value)
	walk = func(prefix string, table reflect.Value) {
		for i, key := range keysOf(table.Type()) {
			if field := table.Field(i); field.Kind() == reflect.Struct {
				walk(join(prefix, key), field)
			} else {
				all[join(prefix, key)] = field
			}
		}
	}
	walk("", reflect.ValueOf(s).Elem())
	return all
}

// A kind is what the defaults of complete follow from.
type kind struct {
	sides                                           [2]string
	ownConcept, markers, concept, direction, oneArm bool
	outcome, score                                  string
}

func (s *Spec) kind() kind {
	return kind{
		sides: s.Sides(), ownConcept: s.OwnConcept(), markers: s.HasMarkers(), concept: s.HasConcept(),
		direction: s.OwnDirection(), oneArm: s.OneArm(), outcome: s.Behaviour.Outcome, score: s.Prompts.Score,
	}
}

// followsKind matches the settings that complete fills in.
var followsKind = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(concept|direction|behaviour|generation|markers|arms|prompts)\.|` +
		`^(off_target\.count|noise\.sigmas|coherence\.max_kl|carry\.ask|criteria\.safeguard)$|` +
		`\.(stratify|min_answer_mass)$`)
})

// inherit gives each setting that the file leaves out its locked value. The exceptions follow from what
// the file does say: markers that are dealt from other pairs than the locked ones and, if an amendment
// makes it another kind of study, what that kind decides. Layers wait for FitDepth.
func (f *File) inherit() {
	locked, sameKind := settings(&f.locked.Spec), f.kind() == f.locked.Spec.kind()
	dealtAnew := f.wrote("concept.pairs") && !f.Markers.samePairs(f.locked.Spec.Markers)
	for key, value := range settings(&f.Spec) {
		switch {
		case f.wrote(key), strings.HasSuffix(key, ".layers"):
		case strings.HasPrefix(key, "markers.") && dealtAnew:
		case !sameKind && followsKind().MatchString(key):
		default:
			value.Set(locked[key])
		}
	}
}

// keepLayers fills each list of layers that is still empty.
func (l *Locked) keepLayers(s *Spec) {
	locked := settings(&l.Spec)
	for key, layers := range settings(s) {
		if strings.HasSuffix(key, ".layers") && layers.Len() == 0 {
			layers.Set(locked[key])
		}
	}
}

// hasLockedText reports whether every setting that has a character outside ASCII is as it was locked.
func (f *File) hasLockedText() bool {
	locked := settings(&f.locked.Spec)
	for key, value := range settings(&f.Spec) {
		text := fmt.Sprint(value)
		beyondASCII := strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
		if beyondASCII && key != "concept.pairs" && text != fmt.Sprint(locked[key]) { // pairs are locked as markers
			return false
		}
	}
	return true
}
