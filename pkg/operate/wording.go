package operate

import (
	"fmt"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Number writes a count with its thousands marked.
func Number[T int | int64](n T) string { return message.NewPrinter(language.English).Sprint(n) }

// Count writes "1 page" or "1,200 pages".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Span writes a length of time in its one most telling unit.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d.Round(time.Second)/time.Second)
	case d < 90*time.Minute:
		return fmt.Sprintf("%d min", d.Round(time.Minute)/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d.Round(time.Hour)/time.Hour)
	}
	return Count(int(d.Round(24*time.Hour)/(24*time.Hour)), "day")
}

// When writes a time as seen from now: "5 min ago", "in 3 h", or "never" for none.
func When(t time.Time) string {
	switch since := time.Since(t); {
	case t.IsZero():
		return "never"
	case since.Abs() < 2*time.Second:
		return "just now"
	case since < 0:
		return "in " + Span(-since)
	default:
		return Span(since) + " ago"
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
