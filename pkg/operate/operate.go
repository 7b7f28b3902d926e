// Package operate answers: what can the operator do, and ask? The command
// line and the web console both call it, and add only their own input and output.
package operate

import (
	"errors"
	"fmt"
	"slices"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/program"
	"webindex/pkg/site"
	"webindex/pkg/spelling"
)

// Operator acts on one home. It holds no lock between calls, and is safe for concurrent use.
type Operator struct {
	Home *home.Home
}

// Mistake is an error in what the operator typed; its message names the fix, and nothing was changed.
type Mistake struct{ error }

func (m Mistake) Unwrap() error { return m.error }

// AsUsage makes a Mistake wrong usage of a program, and leaves other errors as they are.
func AsUsage(err error) error {
	if _, ok := errors.AsType[Mistake](err); ok {
		return program.Usage(err)
	}
	return err
}

func mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

func parseURL(typed string) (site.URL, error) {
	u, err := site.Parse(typed)
	if err != nil {
		return "", Mistake{err}
	}
	return u, nil
}

// oneOf checks a typed name against the known ones.
func oneOf[T ~string](noun, name string, known []T) (T, error) {
	if slices.Contains(known, T(name)) {
		return T(name), nil
	}
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
	}
	return "", mistakef("there is no %s %q; %s", noun, name, spelling.Suggest(name, names))
}

// findSite gives the site that a SITE argument names.
func findSite(db *hostdb.Hosts, typed string) (*hostdb.Host, error) {
	if _, err := parseURL(typed); err != nil {
		return nil, err
	}
	host, err := db.Find(typed)
	if errors.Is(err, hostdb.ErrNoSite) {
		err = Mistake{err}
	}
	return host, err
}

func (o Operator) defaults() site.Settings { return o.Home.Settings.Site.Settings }
