package operate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/meter"
	"webindex/pkg/program"
)

// When writes a time as seen from now: "5 min ago", "in 3 h", or "never" for none.
func When(t time.Time) string {
	switch since := time.Since(t); {
	case t.IsZero():
		return "never"
	case since.Abs() < 2*time.Second:
		return "just now"
	case since < 0:
		return "in " + span(-since)
	default:
		return span(since) + " ago"
	}
}

// span is meter.Roughly in whole minutes and hours.
func span(d time.Duration) string {
	if d >= 100*time.Minute {
		d = d.Round(time.Hour)
	}
	return strings.Replace(meter.Roughly(d), ".0 ", " ", 1)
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

// Moment writes a time in full, and as seen from now.
func Moment(t time.Time) string {
	if t.IsZero() {
		return When(t)
	}
	return t.Local().Format("2006-01-02 15:04") + ", " + When(t)
}

// LinkedBy says how much a candidate is linked.
func LinkedBy(c hostdb.Candidate) string {
	return fmt.Sprintf("linked by %s of %s", program.Count(c.Pages, "page"), program.Count(c.Sites, "site"))
}

// Clip shortens a link's text, which holds that of all a page's links to one URL.
func Clip(text string) string {
	const most = 50
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}

// Cite describes a link, for showing after the page that holds it.
func Cite(c catalog.Citation) string {
	var words []string
	if c.Text != "" {
		words = append(words, `"`+Clip(c.Text)+`"`)
	}
	if c.Redirect {
		words = append(words, "(a redirect)")
	}
	if c.NoFollow {
		words = append(words, "(nofollow)")
	}
	return strings.Join(words, " ")
}
