package query

import (
	"cmp"
	"math"
	"slices"

	"webindex/pkg/index"
)

type nodeKind uint8

const (
	wordNode   nodeKind = iota
	allNode             // every child; with none, every page
	anyNode             // some child; with none, no page
	notNode             // not its child
	phraseNode          // its children, all wordNodes, at their steps; or else its word, if it has one
	rowNode             // the pages whose rows pass a test
	idsNode             // the pages listed
)

// node is a condition on pages. A word counts towards a page's score only where every node above it holds.
type node struct {
	kind     nodeKind
	children []*node // in the order in which they are best tried
	word     *word
	step     int // of a phrase's child: its position in the phrase
	test     func(*index.Row) bool
	ids      []index.PageID
	cost     int // about how many pages it admits

	found *bitmap
	own   bitmap
}

// lastCost puts a node that looks at every page of its mask after those that narrow the mask.
const lastCost = math.MaxInt32

func newNode(n node) *node {
	if n.found = &n.own; n.kind == wordNode {
		n.found = &n.word.found
	}
	return &n
}

func leaf(w *word) *node { return newNode(node{kind: wordNode, word: w, cost: w.pages}) }

func not(child *node) *node {
	return newNode(node{kind: notNode, children: []*node{child}, cost: lastCost})
}

func rowsWhere(test func(*index.Row) bool) *node {
	return newNode(node{kind: rowNode, test: test, cost: lastCost})
}

func byCost(x, y *node) int { return cmp.Compare(x.cost, y.cost) }

func present(nodes []*node) []*node {
	return slices.DeleteFunc(nodes, func(n *node) bool { return n == nil })
}

// allOf leaves out children that are nil, and is nil without any.
func allOf(children ...*node) *node {
	if children = present(children); len(children) <= 1 {
		return cmp.Or(children...)
	}
	slices.SortStableFunc(children, byCost)
	return newNode(node{kind: allNode, children: children, cost: children[0].cost})
}

// anyOf leaves out children that are nil, and is nil without any.
func anyOf(children ...*node) *node {
	if children = present(children); len(children) <= 1 {
		return cmp.Or(children...)
	}
	n := newNode(node{kind: anyNode, children: children})
	for _, child := range children {
		n.cost += child.cost
	}
	return n
}

func nothing() *node { return newNode(node{kind: anyNode}) }

// phraseOf matches the children in order, or else whole, which may be nil.
func phraseOf(children []*node, whole *word) *node {
	n := newNode(node{kind: phraseNode, children: children, word: whole})
	slices.SortStableFunc(children, byCost)
	if n.cost = children[0].cost; whole != nil {
		n.cost += whole.pages
	}
	return n
}

// match sets n.found to the pages of mask, in the current window, for which n holds.
func (s *search) match(n *node, mask *bitmap) {
	switch n.kind {
	case wordNode:
		s.load(n.word, mask)
	case allNode:
		s.matchAll(n, mask)
	case anyNode:
		n.own = bitmap{}
		for _, child := range n.children {
			s.match(child, mask)
			n.own.Or(child.found)
		}
	case notNode:
		s.match(n.children[0], mask)
		n.own = *mask
		n.own.AndNot(n.children[0].found)
	case phraseNode:
		s.matchPhrase(n, mask)
	case rowNode:
		n.own = *mask
		for i := range mask.All {
			if !n.test(s.row(i)) {
				n.own.Remove(i)
			}
		}
	case idsNode:
		n.own = bitmap{}
		at, _ := slices.BinarySearch(n.ids, s.base)
		for ; at < len(n.ids) && n.ids[at] < s.base+index.Window; at++ {
			n.own.Add(int(n.ids[at] - s.base))
		}
		n.own.And(mask)
	}
}

// matchAll gives each child only the pages that those before it have left.
func (s *search) matchAll(n *node, mask *bitmap) {
	for _, child := range n.children {
		if mask.Empty() {
			child.restrict(mask)
			continue
		}
		s.match(child, mask)
		mask = child.found
	}
	n.own = *mask
}

func (s *search) matchPhrase(n *node, mask *bitmap) {
	s.matchAll(n, mask)
	if n.word != nil {
		s.load(n.word, mask)
		n.own.AndNot(&n.word.found)
	}
	for i := range n.own.All {
		if !s.inOrder(n, i) {
			n.own.Remove(i)
		}
	}
	if n.word != nil {
		n.own.Or(&n.word.found)
	}
}

// inOrder reports whether a phrase stands on a page of the current window. It keeps the rarest
// word's positions that each further word agrees with, and stops when none are left.
func (s *search) inOrder(n *node, i int) bool {
	first := n.children[0]
	anchors := append(s.anchors[:0], s.positionsHere(first.word, i)...)
	s.anchors = anchors
	if field := first.word.field; field != index.Body {
		details := s.details(s.base + index.PageID(i))
		anchors = slices.DeleteFunc(anchors, func(at uint32) bool {
			return at >= details.URLEnd || (at < details.TitleEnd) != (field == index.Title)
		})
	}
	for _, child := range n.children[1:] {
		if len(anchors) == 0 {
			break
		}
		positions, kept := s.positionsHere(child.word, i), anchors[:0]
		for _, anchor := range anchors {
			wanted := int(anchor) + child.step - first.step
			for len(positions) > 0 && int(positions[0]) < wanted {
				positions = positions[1:]
			}
			if len(positions) > 0 && int(positions[0]) == wanted {
				kept = append(kept, anchor)
			}
		}
		anchors = kept
	}
	return len(anchors) > 0
}

// restrict leaves every word below n found only on pages of mask for which all nodes above the word hold.
func (n *node) restrict(mask *bitmap) {
	n.found.And(mask)
	if n.kind == phraseNode && n.word != nil {
		n.word.found.And(n.found)
	}
	for _, child := range n.children {
		child.restrict(n.found)
	}
}

// scoring visits the words below n that can add to a score.
func (n *node) scoring(visit func(*word)) {
	if n == nil || n.kind == notNode {
		return
	}
	if n.word != nil && n.word.weight > 0 {
		visit(n.word)
	}
	for _, child := range n.children {
		child.scoring(visit)
	}
}

// needed visits words that every page must have for which n holds.
func (n *node) needed(visit func(*word)) {
	if n.kind == wordNode {
		visit(n.word)
	} else if n.kind == allNode || n.kind == phraseNode && n.word == nil {
		for _, child := range n.children {
			child.needed(visit)
		}
	}
}
