package extract

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// Found is what a crawler needs of a page.
type Found struct {
	// Links are those that may be followed, each once, without the page itself.
	// The slice is good until the Finder's next use.
	Links []site.URL
	// Refresh is where a meta refresh redirects to. A page with one has nothing else.
	Refresh site.URL
	// Canonical is the other URL that the page names as its own, or "".
	Canonical site.URL
	// Listing is set for a web server's own list of a folder's files.
	Listing bool
}

// Finder finds the links that a Reader would report as followable, without
// reading the text. The zero value is ready; it is not safe for concurrent use.
type Finder struct {
	rules    linkRules
	title    []byte
	followed []bool
	links    []site.URL
}

// Find gives the links of a response from a site with the given settings.
func (f *Finder) Find(r Response, settings *site.Settings) Found {
	t, readable := r.typeOfBody()
	if !readable {
		return Found{}
	}
	var s source
	if t == page.HTML || t == page.Markdown {
		s = r.decode(t)
	}
	rules := &f.rules
	rules.begin(&r, s.legacy, settings.CommentLinks, "")
	if f.skim(s); rules.lateBase {
		rules.begin(&r, s.legacy, settings.CommentLinks, rules.base)
		f.skim(s)
	}
	if rules.redirect != "" {
		return Found{Refresh: rules.redirect}
	}
	found := Found{Links: f.followable(), Listing: t == page.HTML && f.isListing(r.URL, s.text)}
	if rules.canonical != r.URL {
		found.Canonical = rules.canonical
	}
	return found
}

func (f *Finder) skim(s source) {
	var t markup.Token
	var a markup.Attributes
	f.title = nil
	for tags := markup.Skim(s.text, s.syntax); tags.NextLinking(&t); {
		switch {
		case t.Kind == markup.Comment:
			f.rules.comment(t.Data)
		case t.Kind == markup.EndTag:
			f.rules.endTag(&t)
		case t.Is(markup.Linking):
			a.Read(&t)
			f.rules.startTag(&t, &a)
		case t.Atom == atom.Title && f.title == nil:
			f.title = s.text[t.End() : len(s.text)-len(tags.Rest())]
		}
	}
}

func (f *Finder) followable() []site.URL {
	if f.rules.noFollow {
		return nil
	}
	targets := f.rules.targets
	f.followed = slices.Grow(f.followed[:0], len(targets))[:len(targets)]
	clear(f.followed)
	for _, m := range f.rules.mentions {
		f.followed[m.target] = f.followed[m.target] || m.flags&page.NoFollow == 0
	}
	f.links = f.links[:0]
	for i, target := range targets {
		if f.followed[i] {
			f.links = append(f.links, target)
		}
	}
	return f.links
}

var (
	listingTitle = regexp.MustCompile(`(?i)^(?:index of|directory listing (?:for|of)|directory:) \[?/`)
	bareListing  = regexp.MustCompile(`^(?:<[!m][^>]*>\s*)*<pre>\s*(?:<a href="[^"]*">[^<]*</a>\s*)*</pre>\s*$`)
)

// isListing knows a file listing by a title that names the folder's path, or by being nothing but file names.
func (f *Finder) isListing(u site.URL, text []byte) bool {
	if !strings.HasSuffix(u.Path(), "/") {
		return false
	}
	if f.title == nil {
		return bareListing.Match(text)
	}
	title := string(bytes.TrimSpace(f.rules.unescaper.Text(f.title)))
	folder, _ := url.PathUnescape(u.Path())
	return listingTitle.MatchString(title) || title == folder || title == u.Hostname()+" - "+folder
}
