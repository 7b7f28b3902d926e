package operate

import (
	"cmp"
	"strings"
	"time"

	"webindex/pkg/meter"
)

// When writes a time as seen from now: "5 min ago", "in 3 h", or "never" for none.
func When(t time.Time) string {
	switch since := time.Since(t); {
	case t.IsZero():
		return "never"
	case since.Abs() < 2*time.Second:
		return "just now"
	case since < 0:
		return "in " + meter.Roughly(-since)
	default:
		return meter.Roughly(since) + " ago"
	}
}

// Next says when the site is crawled next; a dash if it is not crawled here.
func (s Summary) Next() string {
	switch {
	case s.Due:
		return "due"
	case s.NextCrawl.IsZero():
		return "-"
	}
	return When(s.NextCrawl)
}

// Phrase writes a setting's values for people.
func Phrase(values []string) string { return cmp.Or(strings.Join(values, ", "), "none") }
