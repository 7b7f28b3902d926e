package crawl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	trapPrefix = "a trap: "
	// maxRepeats is how many of a path's folder names may be repeats of earlier ones.
	maxRepeats = 3
	// maxMirrors is how many folders, one within the other, may serve the very same page.
	maxMirrors = 3
	// A series is the URLs that differ only in numbers and values. It is cut
	// off once so many of its pages in a row have had no new wording, and it
	// has led so many links deep: fewer, if it looks like a calendar.
	maxBarren       = 40
	maxCalendarSpan = 12
	maxSeriesSpan   = 1000
	// A path's queries may combine known values of at least facetParameters parameters in maxFacets new ways.
	facetParameters = 3
	maxFacets       = 500
)

// traps recognises URLs that a site can make without end. The job's lock guards it.
type traps struct {
	series  map[uint64]*series
	values  map[uint64]struct{} // of parameters, with their path
	facets  map[uint64]int      // by path
	bodies  map[uint64]site.URL // the first folder to serve a body under a file name
	mirrors map[site.URL]int    // how many folders above a URL serve the same page
}

type series struct {
	depth, deepest uint32 // of its pages
	barren         int    // pages in a row with no new wording
	blind          bool   // the latest word of it is that a page was unchanged
	wordings       map[uint64]struct{}
}

// seriesOf gives the URL with its numbers and values left out, or "" for one that has neither.
func seriesOf(u site.URL) string {
	path, query, hasQuery := strings.Cut(u.Target(), "?")
	if !hasQuery && !strings.ContainsAny(path, "0123456789") {
		return ""
	}
	shape := make([]byte, 0, len(u))
	shape = append(shape, u.WithTarget("")...)
	for _, c := range []byte(path) {
		if c < '0' || c > '9' {
			shape = append(shape, c)
		} else if shape[len(shape)-1] != '#' {
			shape = append(shape, '#')
		}
	}
	separator := byte('?')
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, _, named := strings.Cut(parameter, "=")
		if shape, separator = append(shape, separator), '&'; named {
			shape = append(append(shape, name...), '=')
		}
	}
	return string(shape)
}

var calendarLike = regexp.MustCompile(`(?i)calendar|[/?&_-](?:cal|date|day|week|month|year|ym|y)[/=.]|\b\d{4}[-/]\d\d?\b`)

// check gives the reason why a URL is a trap, or "". Before is the reason that the last crawl had.
func (t *traps) check(u site.URL, depth uint32, before string) string {
	if repeats(u.Path()) > maxRepeats {
		return trapPrefix + "its path repeats itself"
	}
	if t.mirrorsAbove(u)+1 >= maxMirrors {
		return trapPrefix + "its path repeats itself, with the same page at each level"
	}
	if path, recombined := t.recombines(u, false); recombined && t.facets[path] >= maxFacets {
		return trapPrefix + fmt.Sprintf("over %d combinations of the same filters", maxFacets)
	}
	shape := seriesOf(u)
	s := t.series[xxh3.HashString(shape)]
	if s == nil {
		return ""
	}
	reason := trapPrefix + "an endless series with nothing new, " + site.URL(shape).Target()
	span := int(depth) - int(s.depth)
	// Unchanged pages show no wording, so the last crawl's finding stands.
	if s.blind && before == reason ||
		s.barren >= maxBarren && (span > maxSeriesSpan || span > maxCalendarSpan && calendarLike.MatchString(u.Target())) {
		return reason
	}
	return ""
}

// repeats counts the folder names, other than numbers, that came earlier in the path.
func repeats(path string) (n int) {
	if strings.Count(path, "/") <= maxRepeats+1 {
		return 0
	}
	names := strings.Split(path[1:], "/")
	names = names[:len(names)-1]
	slices.Sort(names)
	numbers := 0
	for i := 1; i < len(names); i++ {
		if names[i] != names[i-1] {
			continue
		}
		if names[i] != "" && strings.Trim(names[i], "0123456789") == "" {
			numbers++
		} else {
			n++
		}
	}
	return n + numbers/3 // dates and versions repeat a number or two
}

// recombines reports whether a query only combines values that its path has had before.
func (t *traps) recombines(u site.URL, remember bool) (path uint64, recombined bool) {
	address, query, hasQuery := strings.Cut(string(u), "?")
	if !hasQuery {
		return 0, false
	}
	path = xxh3.HashString(address)
	count, fresh := 0, false
	for parameter := range strings.SplitSeq(query, "&") {
		name, list, _ := strings.Cut(parameter, "=")
		for value := range strings.SplitSeq(strings.ReplaceAll(list, "%2C", ","), ",") {
			key := xxh3.HashStringSeed(value, xxh3.HashStringSeed(name, path))
			_, known := t.values[key]
			if count, fresh = count+1, fresh || !known; remember {
				t.values[key] = struct{}{}
			}
		}
	}
	return path, count >= facetParameters && !fresh
}

// admit notes a URL that is, or was, requested.
func (t *traps) admit(u site.URL, depth uint32) {
	if t.series == nil {
		t.series, t.values, t.facets = map[uint64]*series{}, map[uint64]struct{}{}, map[uint64]int{}
		t.bodies, t.mirrors = map[uint64]site.URL{}, map[site.URL]int{}
	}
	if path, recombined := t.recombines(u, true); recombined {
		t.facets[path]++
	}
	if shape := seriesOf(u); shape != "" {
		key := xxh3.HashString(shape)
		if s := t.series[key]; s == nil {
			t.series[key] = &series{depth: depth, deepest: depth}
		} else {
			s.depth, s.deepest = min(s.depth, depth), max(s.deepest, depth)
		}
	}
}

// learn notes a page's content.
func (t *traps) learn(r *page.Record, body []byte) {
	if t.series == nil {
		return
	}
	folder := r.URL.Parent()
	key := xxh3.HashSeed(r.Validators.Hash[:], xxh3.HashString(string(r.URL[len(folder):])))
	if above, seen := t.bodies[key]; !seen {
		t.bodies[key] = folder
	} else if len(folder) > len(above) && strings.HasPrefix(string(folder), string(above)) {
		t.mirrors[r.URL] = t.mirrorsAbove(r.URL) + 1
	}
	s := t.series[xxh3.HashString(seriesOf(r.URL))]
	if s != nil && r.Outcome == page.Unchanged {
		s.blind = true
		return
	}
	// Most series are shallow, and their pages need not be looked at.
	if s == nil || s.deepest < s.depth+maxCalendarSpan/2 {
		return
	}
	if s.wordings == nil {
		s.wordings = map[uint64]struct{}{}
	}
	words := wording(body)
	if _, seen := s.wordings[words]; seen {
		s.barren++
	} else {
		s.wordings[words], s.barren, s.blind = struct{}{}, 0, false
	}
}

// mirrorsAbove looks at the URLs with the same file name in the folders above.
func (t *traps) mirrorsAbove(u site.URL) (most int) {
	folder := u.Parent()
	for name := u[len(folder):]; len(t.mirrors) > 0 && folder.Path() != "/"; {
		folder = folder[:len(folder)-1].Parent()
		most = max(most, t.mirrors[folder+name])
	}
	return most
}

// wording is the same for pages whose text differs only in words that start with a digit.
func wording(body []byte) (sum uint64) {
	const prime = 1099511628211
	var word uint64
	inTag, numeric := false, false
	for _, c := range body {
		switch digit := c >= '0' && c <= '9'; {
		case inTag:
			inTag = c != '>'
		case digit && word == 0:
			numeric = true
		case digit || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80:
			if numeric = numeric && c < 0x80; !numeric {
				word = (word ^ uint64(c)) * prime
			}
		default:
			sum, word, numeric, inTag = sum+(word^word>>29), 0, false, c == '<'
		}
	}
	return sum + word
}
