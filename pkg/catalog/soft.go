package catalog

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// likeness tells one notice, such as "not found" or "down for maintenance", served under many URLs.
type likeness struct {
	exact uint64 // of the title and body, without any echo of the page's URL
	rough uint64 // the same without digits, for notices that tell the time
}

// Longer bodies than these are not notices.
const (
	maxEchoing = 16 << 10
	maxRough   = 2 << 10
)

func likenessOf(u site.URL, text *page.Text) likeness {
	parts := [...]string{text.Title, text.Body}
	var l likeness
	for _, part := range parts {
		if len(part) <= maxEchoing {
			part = withoutEcho(part, u)
		}
		l.exact = xxh3.HashStringSeed(part, l.exact)
		if len(part) <= maxRough {
			part = strings.Map(dropDigit, part)
		}
		l.rough = xxh3.HashStringSeed(part, l.rough)
	}
	return l
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

// withoutEcho cuts the longest form of the URL that the text holds.
func withoutEcho(text string, u site.URL) string {
	const shortestEcho = 2
	name := path.Base(u.Path())
	if !strings.Contains(name, "%") && !strings.Contains(text, name) { // every form holds it
		return text
	}
	for _, form := range [...]string{string(u), u.Target(), u.Path(), u.Path()[1:], name} {
		plain, _ := url.PathUnescape(form)
		for _, echo := range slices.Compact([]string{form, plain}) {
			if len(echo) >= shortestEcho && strings.Contains(text, echo) {
				return strings.ReplaceAll(text, echo, "\x00")
			}
		}
	}
	return text
}

// softAnswers are what made-up URLs got in place of a 404.
type softAnswers struct {
	Exact   []uint64  `json:"exact,omitempty"`
	Rough   []uint64  `json:"rough,omitempty"`   // one for each of Exact
	Targets []address `json:"targets,omitempty"` // of redirects; a final ? stands for any query
}

func (a address) withAnyQuery() address {
	rest, _, _ := strings.Cut(string(a), "?")
	return address(rest + "?")
}

// addTarget notes where a made-up URL redirects. The query counts unless it varies: /index.php?id=3 is not /index.php?error=404.
func (s *softAnswers) addTarget(madeUp site.URL, target address) {
	_, query, _ := strings.Cut(string(target), "?")
	differs := func(a address) bool { return a != target && a.withAnyQuery() == target.withAnyQuery() }
	if strings.Contains(query, path.Base(madeUp.Path())) || slices.ContainsFunc(s.Targets, differs) {
		target = target.withAnyQuery()
	}
	s.Targets = append(s.Targets, target)
}

func (e *editor) probe(r *run, record *page.Record, text *page.Text) {
	if record.Outcome == page.Failed {
		return
	}
	if !r.Probed {
		r.Probed, e.Soft = true, softAnswers{}
	}
	e.Probed = record.At
	e.touch()
	switch v := e.newVersion(record, text, 0); {
	case v.redirects():
		e.Soft.addTarget(record.URL, v.target)
	case v.text != (digest{}) && v.flags&page.Frameset == 0 && !slices.Contains(e.Soft.Exact, v.likeness.exact):
		e.Soft.Exact, e.Soft.Rough = append(e.Soft.Exact, v.likeness.exact), append(e.Soft.Rough, v.likeness.rough)
	}
}

// matches reports whether a URL answered as the made-up ones did. Digits are
// disregarded only if those answers differed in theirs: pages may differ in no more than a number.
func (s *softAnswers) matches(n *node) bool {
	v := &n.latest
	if v.redirects() {
		return (slices.Contains(s.Targets, v.target) || slices.Contains(s.Targets, v.target.withAnyQuery())) && v.target != n.address+"/"
	}
	first := slices.Index(s.Rough, v.likeness.rough)
	return v.entry != 0 && first >= 0 && (slices.Contains(s.Exact, v.likeness.exact) || slices.Contains(s.Rough[first+1:], v.likeness.rough))
}
