package session

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same cases in every run. The flags
// -rapid.seed and -rapid.checks choose others.
func Property(t *testing.T, checks int, property func(*rapid.T)) {
	t.Helper()
	if Racing {
		checks = (checks + 1) / 2 // each takes several times as long
	}
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks, "rapid.nofailfile": 1} {
		if option := flag.Lookup(name); option.Value.String() == option.DefValue {
			_ = option.Value.Set(strconv.Itoa(value))
			defer func() { _ = option.Value.Set(option.DefValue) }()
		}
	}
	rapid.Check(t, property)
}
