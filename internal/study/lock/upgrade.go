package lock

import (
	"encoding/json"

	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// unnamedVersions are those that wrote each format of the lock before a lock named its own.
var unnamedVersions = map[int]string{1: "0.2 or earlier", 2: "0.2"}

// upgrade reads a registration that any release locked. A setting that the release lacked takes the
// value that does what it did, and never today's default. Where that is the zero value it needs no line here.
func upgrade(text []byte) (r Registered, err error) {
	// These came with 0.2.
	s := &r.Spec
	s.Target.Keys, s.OffTarget.Keys = items.KeysAuto, items.KeysAuto
	s.Carry.RandomDirections = 99
	s.Steering.Controls = []string{}
	s.Criteria.Outcome, s.Criteria.Safeguard = registration.Accuracy, registration.Manipulation
	s.Criteria.Share, s.Criteria.ShareFloor = 0.5, 0.2

	// These came with 0.3.
	s.Prompts.Score, s.Detect.Method, s.Detect.L2 = registration.ByLetter, registration.Means, 1
	s.Steering.Window, s.Search.Dose = []int{}, 1

	// Up to 0.2 a registration named a version of the rules, and its items had no system prompts or turns.
	var named struct{ Rules int }
	_ = json.Unmarshal(text, &named) // any fault shows below
	r.AsFirstRead = named.Rules > 0

	err = json.Unmarshal(text, &r)
	return r, err
}
