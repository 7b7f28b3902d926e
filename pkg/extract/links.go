package extract

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// mention is one place at which a page links to a target.
type mention struct {
	target      int32 // in linkRules.targets
	text, label span  // in the draft and in the labels, if the page's text is being read
	flags       page.LinkFlags
}

// linkRules gathers what a page's headers, tags and comments say about other
// URLs and to robots. Finder and Reader both feed it, so they cannot disagree.
type linkRules struct {
	linkState
	resolver  site.Resolver
	unescaper markup.Unescaper
	targets   []site.URL
	index     map[site.URL]int32
	mentions  []mention
}

// linkState is the part of linkRules that starts afresh with each page.
type linkState struct {
	directives
	self, base site.URL
	legacy     encoding.Encoding
	comments   bool // whether links in comments count
	canonical  site.URL
	redirect   site.URL
	refreshed  bool // only a page's first refresh counts
	based      bool // and only its first base
	lateBase   bool // links were resolved before the base was known
	templates  int  // open around the present token
	noscript   bool
	resolved   int
	spent      int // bytes of URLs
}

// begin starts on a page. The base is "" unless an earlier pass has found it.
func (l *linkRules) begin(r *Response, legacy encoding.Encoding, comments bool, base site.URL) {
	if l.index == nil || len(l.targets) > 1024 { // clearing a map takes as long as it once was large
		l.index = map[site.URL]int32{}
	}
	clear(l.index)
	l.targets, l.mentions = l.targets[:0], l.mentions[:0]
	l.linkState = linkState{directives: headerDirectives(r.Header), self: r.URL, comments: comments, legacy: legacy}
	l.setBase(r.URL)
	if href := headerCanonical(r.Header["Link"]); href != "" {
		l.canonical, _ = l.resolve([]byte(href))
	}
	if content := r.Header.Get("Refresh"); content != "" {
		l.refresh(content)
	}
	l.resolved = 0
	if base != "" {
		l.based = true
		l.setBase(base)
	}
}

func (l *linkRules) setBase(base site.URL) {
	l.base = base
	l.resolver.SetBase(base)
}

// startTag applies the start tag of a markup.Linking element. If that links to another page, the last mention is its own.
func (l *linkRules) startTag(t *markup.Token, a *markup.Attributes) (linked bool) {
	if t.Atom == atom.Template && !t.Closed {
		l.templates++
	}
	if l.templates > 0 {
		return false
	}
	switch t.Atom {
	case atom.A, atom.Area:
		return l.add(a.Href, relFlags(a.Rel))
	case atom.Frame, atom.Iframe:
		return l.add(a.Src, page.Frame)
	case atom.Noscript:
		l.noscript = !t.Closed
	case atom.Base:
		if a.Href != nil && !l.based {
			l.based = true
			if base, ok := site.Resolve(l.self, string(l.unescaper.Value(a.Href))); ok {
				l.lateBase = l.resolved > 0
				l.setBase(base)
			}
		}
	case atom.Link:
		if l.canonical == "" && len(a.Href) > 0 && markup.HasWord(a.Rel, "canonical") {
			l.canonical, _ = l.resolve(l.unescaper.Value(a.Href))
		}
	case atom.Meta:
		name := bytes.TrimSpace(a.Name)
		if markup.Equal(name, "robots") || markup.Equal(name, agent) || markup.Equal(a.HTTPEquiv, "x-robots-tag") {
			l.obey(string(a.Content), "its robots meta tag")
		} else if markup.Equal(a.HTTPEquiv, "refresh") {
			l.refresh(string(l.unescaper.Value(a.Content)))
		}
	}
	return false
}

func (l *linkRules) endTag(t *markup.Token) {
	if t.Atom == atom.Template && l.templates > 0 {
		l.templates--
	} else if t.Atom == atom.Noscript {
		l.noscript = false
	}
}

func (l *linkRules) comment(data []byte) {
	if !l.comments || l.templates > 0 || bytes.IndexByte(data, '=') < 0 {
		return
	}
	var t markup.Token
	var a markup.Attributes
	for tags := markup.Skim(data[1:], markup.HTML); tags.Next(&t); {
		if t.Kind == markup.StartTag && (t.Atom == atom.A || t.Atom == atom.Area) {
			a.Read(&t)
			l.add(a.Href, relFlags(a.Rel)|page.Navigation)
		}
	}
}

func relFlags(rel []byte) (flags page.LinkFlags) {
	if rel == nil {
		return 0
	}
	rel = bytes.ReplaceAll(rel, []byte(","), []byte(" "))
	if markup.HasWord(rel, "nofollow") {
		flags |= page.NoFollow
	}
	if markup.HasWord(rel, "ugc") || markup.HasWord(rel, "sponsored") {
		flags |= page.Unendorsed
	}
	return flags
}

// refresh takes a prompt refresh to another page for a redirect. A slow one,
// or one that only visitors without JavaScript get, is a mere link.
func (l *linkRules) refresh(content string) {
	seconds, href, ok := parseRefresh(content)
	if !ok || l.refreshed {
		return
	}
	l.refreshed = !l.noscript
	target, ok := l.resolve([]byte(href))
	switch {
	case !ok || href == "" || target == l.self:
	case seconds <= maxRedirectDelay && !l.noscript:
		l.redirect = target
	default:
		l.mention(target, page.Navigation)
	}
}

func (l *linkRules) add(href []byte, flags page.LinkFlags) bool {
	if href == nil {
		return false
	}
	target, ok := l.resolve(l.unescaper.Value(href))
	if !ok || target == l.self {
		return false
	}
	l.mention(target, flags)
	return true
}

func (l *linkRules) mention(target site.URL, flags page.LinkFlags) {
	// The links of a table of contents lead to one page many times in a row.
	if last := len(l.mentions) - 1; last >= 0 && l.targets[l.mentions[last].target] == target {
		l.mentions = append(l.mentions, mention{target: l.mentions[last].target, flags: flags})
		return
	}
	index, known := l.index[target]
	if !known {
		index = int32(len(l.targets))
		l.index[target] = index
		l.targets = append(l.targets, target)
	}
	l.mentions = append(l.mentions, mention{target: index, flags: flags})
}

// full reports whether the page has reached the limit on links.
func (l *linkRules) full() bool { return l.resolved >= maxLinks || l.spent >= maxLinkBytes }

func (l *linkRules) resolve(href []byte) (site.URL, bool) {
	if l.full() {
		return "", false
	}
	l.resolved++
	l.spent += len(l.base) + len(href)
	if l.legacy != nil {
		href = encodeQuery(href, l.legacy)
	}
	return l.resolver.Resolve(href)
}

// encodeQuery spells a link's query in the page's own encoding, as browsers do.
func encodeQuery(href []byte, legacy encoding.Encoding) []byte {
	path, query, _ := bytes.Cut(href, []byte("?"))
	if !slices.ContainsFunc(query, func(c byte) bool { return c >= 0x80 }) {
		return href
	}
	encoded, err := legacy.NewEncoder().Bytes(query)
	if err != nil {
		return href
	}
	const hex = "0123456789ABCDEF"
	href = append(slices.Clip(path), '?')
	for _, c := range encoded {
		if c < 0x80 {
			href = append(href, c)
		} else {
			href = append(href, '%', hex[c>>4], hex[c&15])
		}
	}
	return href
}
