package query

import (
	"slices"
	"strings"
	"unicode/utf8"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
)

// typedUnit is a word, a compound, or a run of characters of a script without spaces.
type typedUnit struct {
	whole  piece   // of a compound
	pieces []piece // its words; or the run's pairs, or its one character
	parts  []piece // of a single word
	width  int     // in positions
	run    bool
	signed bool // the compound has punctuation at an end, as --force and C++ have
}

type piece struct {
	term       string
	start, end int
	step       int // its position in the unit
}

func unitsOf(text string) (units []typedUnit) {
	var u *typedUnit
	start, end := 0, 0 // the current unit's first position, and the end of its bytes
	for t := range analysis.Tokens(text) {
		opens := t.Role == analysis.Compound || t.Role == analysis.Word && t.Start >= end || t.Role == analysis.Character && t.Start >= end
		if opens {
			units = append(units, typedUnit{run: t.Role == analysis.Character})
			u, start = &units[len(units)-1], t.Position
		}
		p := piece{t.Term(text), t.Start, t.End, t.Position - start}
		end, u.width = max(end, t.End), p.step+1
		switch t.Role {
		case analysis.Compound:
			u.whole = p
		case analysis.Part:
			u.parts = append(u.parts, p)
		case analysis.Word:
			u.pieces = append(u.pieces, p)
			u.signed = u.whole.term != "" && (u.pieces[0].start > u.whole.start || p.end < u.whole.end)
		case analysis.Character:
			if opens {
				u.pieces = append(u.pieces, p)
			}
		case analysis.Pair:
			u.pieces = append(u.pieces[:p.step], p)
		}
	}
	return units
}

// word makes a leaf for a term, or nil for a stop word.
func (c *compiler) word(p piece, r reach, in setting) *node {
	if r != prefixed && (p.term == "" || c.reader.Stoplist().Has(p.term)) {
		c.stopped = true
		return nil
	}
	if c.used++; c.used > 2*MaxWords {
		return nil
	}
	w := c.newWord(termWord, c.lists(lookup{p.term, r}))
	w.field, w.label = in.field, p.term
	n := leaf(w)
	n.step = p.step
	return n
}

// noteTyped offers a piece of an item for correction.
func (c *compiler) noteTyped(it *item, u *typedUnit, p piece, r reach, in setting) {
	if !in.excluded && !in.exact && !u.run && r != prefixed && !c.reader.Stoplist().Has(p.term) {
		c.typed = append(c.typed, typedWord{u, p.term, it.start + p.start, it.start + p.end, r})
	}
}

// link adds words that are in order, and at their steps from the current position, to the chain as one.
func (c *compiler) link(leaves []*node, in setting) {
	// A word that is on no page must not keep its neighbours apart.
	if len(leaves) > 0 && !in.excluded && leaves[0].word.pages > 0 {
		first, last := leaves[0], leaves[len(leaves)-1]
		c.chain = append(c.chain, placed{first.word, last.word, c.position + first.step, c.position + last.step})
	}
}

// lastReach is the reach of a unit's last word: a star after it, or the caret while typing, opens its end.
func (c *compiler) lastReach(it *item, u *typedUnit, usual reach) reach {
	last := u.pieces[len(u.pieces)-1]
	rest := it.text[max(last.end, u.whole.end):]
	switch {
	case u.run:
		return usual
	case strings.HasPrefix(rest, "*") && strings.Trim(rest, "*") == "":
		return prefixed
	case !c.request.Prefix || it.excluded || c.text[it.start:] != it.text || strings.Trim(rest, ".-") != "":
		return usual
	case c.used == 0 && c.reader.Stoplist().Has(last.term):
		return prefixed
	}
	return completed
}

// words compiles an unquoted item to the conditions that it stands for.
func (c *compiler) words(it *item, in setting) (nodes []*node) {
	if !in.excluded {
		c.plain = append(c.plain, it.text)
	}
	units := unitsOf(it.text)
	for i := range units {
		u := &units[i]
		switch r := c.lastReach(it, u, inflected); {
		case u.run && !in.excluded:
			nodes = append(nodes, c.separately(u.pieces, uninflected, in)...)
		case u.run:
			nodes = append(nodes, c.sequence(u.pieces, uninflected, uninflected, nil, in))
		case u.whole.term != "":
			nodes = append(nodes, c.compound(it, u, r, in))
		default:
			nodes = append(nodes, c.single(it, u, r, in))
		}
		c.position += u.width
	}
	return nodes
}

func (c *compiler) separately(pieces []piece, r reach, in setting) (nodes []*node) {
	for _, p := range pieces {
		if n := c.word(p, r, in); n != nil {
			nodes = append(nodes, n)
			c.link(nodes[len(nodes)-1:], in)
		}
	}
	return nodes
}

// sequence matches pieces in order, or else whole, which may be nil.
func (c *compiler) sequence(pieces []piece, usual, last reach, whole *node, in setting) *node {
	var leaves []*node
	for i, p := range pieces {
		if i == len(pieces)-1 {
			usual = last
		}
		leaves = append(leaves, c.word(p, usual, in))
	}
	leaves = present(leaves)
	c.link(leaves, in)
	switch {
	case whole != nil && len(leaves) > 1:
		return phraseOf(leaves, whole.word)
	case whole != nil:
		return whole
	case len(leaves) > 1:
		return phraseOf(leaves, nil)
	}
	return allOf(leaves...)
}

// single compiles one word. Its parts stand in for it in partial matches, and where no page has it whole.
func (c *compiler) single(it *item, u *typedUnit, r reach, in setting) *node {
	p := u.pieces[0]
	c.noteTyped(it, u, p, r, in)
	n := allOf(c.separately(u.pieces, r, in)...)
	if len(u.parts) == 0 || r == prefixed || in.excluded || in.exact {
		return n
	}
	if c.splittable = c.splittable || !c.split[p.term]; c.splitAll || c.split[p.term] {
		return anyOf(n, c.byParts(u, in))
	}
	return n
}

// byParts matches the pages that have all parts of a word, as words or as parts of others.
func (c *compiler) byParts(u *typedUnit, in setting) *node {
	var leaves []*node
	for _, p := range u.parts {
		if n := c.word(p, uninflected, in); n != nil {
			n.word.weight /= float64(len(u.parts))
			leaves = append(leaves, n)
		}
	}
	return allOf(leaves...)
}

// compound matches words joined by punctuation: whole, or else side by side. A name such as C++ matches only whole.
func (c *compiler) compound(it *item, u *typedUnit, r reach, in setting) *node {
	whole := c.word(u.whole, r, in)
	if whole == nil {
		return nil
	}
	if u.signed && !c.split[u.whole.term] {
		c.noteTyped(it, u, u.whole, r, in)
		c.link([]*node{whole}, in)
		return whole
	}
	for i, p := range u.pieces {
		if i < len(u.pieces)-1 {
			c.noteTyped(it, u, p, inflected, in)
		} else {
			c.noteTyped(it, u, p, r, in)
		}
	}
	// The pieces of a number or a code mean nothing apart.
	loosens := !in.excluded && !in.exact && !slices.ContainsFunc(u.pieces, func(p piece) bool { return strings.Trim(p.term, "0123456789") == "" })
	c.loosened = c.loosened || loosens
	switch {
	case u.signed && len(u.pieces) == 1:
		return anyOf(whole, allOf(c.separately(u.pieces, r, in)...))
	case c.relaxed && loosens && len(strings.Fields(c.text)) > 2:
		return anyOf(append(c.separately(u.pieces, inflected, in), whole)...)
	case c.relaxed && loosens:
		return anyOf(whole, allOf(c.separately(u.pieces, inflected, in)...))
	}
	n := c.sequence(u.pieces, inflected, r, whole, in)
	if strings.Contains(u.whole.term, ".") {
		// A hyphen may be a matter of taste, but dots make a name, and the page that has it whole comes first.
		for _, child := range n.children {
			whole.word.weight += (1 - pieceWorth) * child.word.weight
			child.word.weight *= pieceWorth
		}
	}
	return n
}

// phrase compiles words that must stand in order, as they were typed.
func (c *compiler) phrase(it *item, in setting) *node {
	text, usual := it.text, asWritten
	if in.field == index.URL {
		text, usual = urlText(text), inflected
	}
	if !in.excluded {
		c.plain = append(c.plain, text)
	}
	var pieces []piece
	units, width, last := unitsOf(text), 0, usual
	for i := range units {
		u := &units[i]
		own := u.pieces
		if u.signed {
			own = []piece{u.whole}
		}
		if len(units) == 1 && u.run {
			last = uninflected // a lone character may stand within a run
		} else if text == it.text {
			last = c.lastReach(it, u, usual)
		}
		for _, p := range own {
			if text == it.text && last == usual {
				c.noteTyped(it, u, p, inflected, in)
			}
			p.step += width
			pieces = append(pieces, p)
		}
		width += u.width
	}
	n := c.sequence(pieces, usual, last, nil, in)
	c.position += width
	return n
}

// urlText leaves what the index holds of a URL's words: no host, and no ending of a web page.
func urlText(typed string) string {
	if _, rest, found := strings.Cut(typed, "://"); found {
		_, typed, _ = strings.Cut(rest, "/")
	}
	return index.URLWords(typed)
}

func length(term string) int { return utf8.RuneCountInString(term) }
