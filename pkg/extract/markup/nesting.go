package markup

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// MaxDepth is how deep elements nest. One more closes the inner half of them.
const MaxDepth = 512

// level is an open element. Its numbers are depths, and 0 is the document itself.
type level struct {
	*Element
	name     []byte
	previous int16 // the next open element of the same kind
	special  int16 // the nearest special element, this one included
	item     int16 // the same, but for address, div and p, through which an li or dt still ends the last
	boundary int16
}

// Nesting follows the stack of open elements as the HTML standard's tree
// construction does, in constant time for each tag. It does not reopen
// formatting elements or move stray content out of tables, which changes no words.
type Nesting struct {
	open   []level
	last   [256]int16 // the innermost open element of each kind
	syntax Syntax
}

var kinds struct{ a, button, dd, dt, li, math, ol, p, selection, svg, table, ul uint8 }

func indexKinds() {
	for name, index := range map[string]*uint8{"a": &kinds.a, "button": &kinds.button, "dd": &kinds.dd, "dt": &kinds.dt,
		"li": &kinds.li, "math": &kinds.math, "ol": &kinds.ol, "p": &kinds.p, "select": &kinds.selection, "svg": &kinds.svg,
		"table": &kinds.table, "ul": &kinds.ul} {
		element, _ := lookup([]byte(name))
		*index = element.index
	}
}

// Reset starts on a document.
func (n *Nesting) Reset(syntax Syntax) {
	*n = Nesting{open: append(n.open[:0], level{Element: &otherElement}), syntax: syntax}
}

// Depth is the number of open elements.
func (n *Nesting) Depth() int { return len(n.open) - 1 }

// Foreign reports whether an svg or math element is open.
func (n *Nesting) Foreign() bool { return n.last[kinds.svg] > 0 || n.last[kinds.math] > 0 }

func (n *Nesting) top() *level { return &n.open[len(n.open)-1] }

// close ends the element at a depth, with all that is open within it.
func (n *Nesting) close(depth int16) {
	for d := int16(n.Depth()); d >= depth; d-- {
		n.forget(d)
		n.open = n.open[:d]
	}
}

func (n *Nesting) forget(depth int16) {
	if l := &n.open[depth]; n.last[l.index] == depth {
		n.last[l.index] = l.previous
	}
}

// closeFrom ends the innermost element of a kind, if it is at least that deep.
func (n *Nesting) closeFrom(kind uint8, least int16) {
	if depth := n.last[kind]; depth > 0 && depth >= least {
		n.close(depth)
	}
}

// Imply ends the elements that a start tag ends, as an li does the li before it.
// Its result is that of End.
func (n *Nesting) Imply(t *Token) (lifted int) {
	switch t.Atom {
	case atom.A:
		lifted = n.End(t)
	case atom.Li:
		n.closeFrom(kinds.li, n.top().item)
	case atom.Dd, atom.Dt:
		n.closeFrom(kinds.dd, n.top().item)
		n.closeFrom(kinds.dt, n.top().item)
	case atom.Button:
		n.closeFrom(kinds.button, n.top().boundary)
	case atom.Input, atom.Textarea:
		n.closeFrom(kinds.selection, n.top().boundary)
	case atom.Option, atom.Optgroup, atom.Rp, atom.Rt:
		if a := n.top().Atom; a == atom.Option || a == atom.Rp || a == atom.Rt {
			n.close(int16(n.Depth()))
		}
	}
	if t.Is(tablePart) {
		n.implyInTable(t)
	}
	if t.Is(closesP) {
		n.closeFrom(kinds.p, n.top().boundary)
	}
	if t.Is(Heading) && n.top().Is(Heading) {
		n.close(int16(n.Depth()))
	}
	if n.Depth() >= MaxDepth {
		n.close(MaxDepth / 2)
	}
	return lifted
}

func (n *Nesting) implyInTable(t *Token) {
	parent := n.last[kinds.table]
	if parent == 0 {
		return
	}
	if t.Atom == atom.Table {
		n.closeFrom(kinds.table, n.top().boundary)
		return
	}
	isCell := t.Atom == atom.Td || t.Atom == atom.Th
	for (isCell || t.Atom == atom.Tr) && int(parent) < n.Depth() {
		if next := n.open[parent+1]; !next.Is(tablePart) || next.Is(boundary) || next.Atom == atom.Tr && !isCell {
			break
		}
		parent++
	}
	n.close(parent + 1)
}

// Open, which follows Imply, opens a start tag's element. It reports false for
// one that has no content, and for html, head and body, which are never open.
func (n *Nesting) Open(t *Token) bool {
	switch {
	case t.Is(Void), t.Atom == atom.Html, t.Atom == atom.Head, t.Atom == atom.Body:
		return false
	case t.Is(tablePart) && t.Atom != atom.Table && n.last[kinds.table] == 0:
		return false
	case t.Closed && !t.startsRawText(n.syntax) && (n.syntax == XML || t.Is(rawText) || n.Foreign() || t.Atom == atom.Svg):
		return false
	}
	depth, l := int16(len(n.open)), *n.top()
	l.Element, l.name, l.previous = t.Element, t.Name, n.last[t.index]
	if t.Is(special) {
		l.special = depth
		if t.Atom != atom.Address && t.Atom != atom.Div && t.Atom != atom.P {
			l.item = depth
		}
	}
	if t.Is(boundary) {
		l.boundary = depth
	}
	n.last[t.index] = depth
	n.open = append(n.open, l)
	return true
}

// End applies an end tag. When that ends a link or an emphasis in which a block
// is still open, as in <b><p>one</b> two, the element keeps its place but stops
// applying, and End gives its depth; else it gives 0.
func (n *Nesting) End(t *Token) (lifted int) {
	depth, top := n.last[t.index], n.top()
	switch {
	case depth == 0:
	case t.Atom == atom.Template:
		n.close(depth)
	case t.Is(tablePart):
		n.closeFrom(t.index, n.last[kinds.table])
	case t.Atom == atom.Li:
		n.closeFrom(t.index, max(top.boundary, n.last[kinds.ul], n.last[kinds.ol]))
	case t.Is(special):
		n.closeFrom(t.index, top.boundary)
	case t.Element == &otherElement && !bytes.EqualFold(n.open[depth].name, t.Name):
	case depth > top.special:
		n.close(depth)
	case depth > top.boundary && (t.Atom == atom.A || t.Is(Emphasis)):
		n.forget(depth)
		return int(depth)
	}
	return 0
}
