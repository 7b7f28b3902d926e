package extract

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/language"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
)

// authority ranks the places in which a page may state one fact.
type authority uint8

const (
	served   authority = iota + 1 // an HTTP header
	implied                       // a tag meant for something else
	declared                      // the tag meant for it
)

// stated is the first value of the highest authority.
type stated[T comparable] struct {
	value T
	by    authority
}

func (s *stated[T]) set(value T, by authority) {
	var none T
	if value != none && by > s.by {
		*s = stated[T]{value, by}
	}
}

// metadata is what a page says about itself.
type metadata struct {
	title, description, keywords stated[string]
	language                     stated[page.Language]
	modified                     stated[time.Time]
	adult                        bool
	frameset, scripts, media     bool

	// The element with a lang attribute that holds the most text.
	partLanguage []byte
	partSize     int32
}

func (m *metadata) setLanguage(tag []byte, by authority) {
	if len(tag) > 0 {
		m.language.set(primaryLanguage(string(tag)), by)
	}
}

func (m *metadata) weighLanguage(tag []byte, size int32) {
	if size > m.partSize {
		m.partLanguage, m.partSize = tag, size
	}
}

// primaryLanguage gives "pt" for "pt-BR", "pt_BR", "por" and "pt, en".
func primaryLanguage(tag string) page.Language {
	tag = strings.TrimSpace(tag)
	if end := strings.IndexAny(tag, "-_,; "); end >= 0 {
		tag = tag[:end]
	}
	base, err := language.ParseBase(tag)
	if err != nil || base.String() == "und" {
		return ""
	}
	return page.Language(base.String())
}

// meta applies a meta tag; one that is not shown lends the page no words.
func (w *walker) meta(a *markup.Attributes, shown bool) {
	name := a.Name
	if name == nil {
		name = a.HTTPEquiv
	}
	words := func(field *stated[string], limit int, by authority) {
		if shown {
			field.set(w.scratch.field(w.unescaper.Value(a.Content), limit), by)
		}
	}
	switch strings.ToLower(string(bytes.TrimSpace(name))) {
	case "description":
		words(&w.description, maxDescription, declared)
	case "og:description", "twitter:description", "dc.description", "dcterms.description":
		words(&w.description, maxDescription, implied)
	case "keywords":
		words(&w.keywords, maxDescription, declared)
	case "og:title", "dc.title":
		words(&w.title, maxTitle, implied)
	case "content-language", "language", "dc.language", "og:locale":
		w.setLanguage(a.Content, implied)
	case "article:modified_time", "og:updated_time", "last-modified", "datemodified", "dcterms.modified", "dc.date.modified", "revised":
		w.modified.set(parseDate(string(a.Content)), declared)
	case "article:published_time", "datepublished", "date", "dc.date", "dcterms.date":
		w.modified.set(parseDate(string(a.Content)), implied)
	case "rating":
		w.adult = w.adult || isAdultRating(string(a.Content))
	}
}

var adultRatings = wordSet[string]("adult mature restricted rta-5042-1996-1400-1577-rta")

func isAdultRating(rating string) bool {
	return adultRatings[strings.ToLower(strings.TrimSpace(rating))]
}

// unseenText looks at text that is not part of the body: the title, and the date in JSON-LD.
func (w *walker) unseenText(f *frame, text []byte) {
	if w.rules.templates > 0 {
		return
	}
	if f.Atom == atom.Title && !w.nesting.Foreign() && f.state&deselected == 0 && w.exclusions == 0 {
		w.title.set(w.scratch.field(w.unescaper.Text(text), maxTitle), declared)
	} else if f.Atom == atom.Script && w.modified.by < declared && bytes.Contains(text[:min(len(text), 200)], []byte(`"@`)) {
		if _, rest, found := bytes.Cut(text, []byte(`"dateModified"`)); found {
			w.modified.set(parseDate(strings.TrimLeft(string(clip(rest, 60)), "\": \t\r\n")), declared)
		}
	}
}

var isoDate = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:([+-]\d\d):?(\d\d))?)?`)

// parseDate reads the date that starts text, as ISO 8601 or HTTP writes it; else it gives zero.
func parseDate(text string) time.Time {
	text = strings.TrimSpace(text)
	t, err := http.ParseTime(text)
	if p := isoDate.FindStringSubmatch(text); p != nil {
		t, err = time.Parse(time.RFC3339, p[1]+"T"+cmp.Or(p[2], "00:00")+cmp.Or(p[3], ":00")+cmp.Or(p[4], "+00")+":"+cmp.Or(p[5], "00"))
	}
	if err != nil || t.Unix() <= 0 {
		return time.Time{}
	}
	return t.UTC()
}
