package catalog

import (
	"hash/maphash"
	"slices"
	"strings"

	"webindex/pkg/index"
	"webindex/pkg/page"
)

// maxSpareLabels is how many texts a page takes from links that found no room in the table of anchors.
const maxSpareLabels = 4

// labels are the texts of a site's links, by the node that they count for.
type labels struct {
	blocks      [][]label // of labelBlock each, since one growing slice would at times take twice the memory; numbered from 1
	first       []int32   // by node
	linked      []edge    // by node: the kinds of link that lead to it
	usedAnchors []bool
	usedNodes   []bool // some other node links there
}

const labelBlock = 1 << 8

func (l *labels) at(i int32) *label { return &l.blocks[i/labelBlock][i%labelBlock] }

type label struct {
	text        string
	next, pages int32
	lastPage    number
}

// gatherLabels counts the pages that link to each wanted node with each text.
// A menu's words describe no page better than its own, so they serve only files.
func (e *editor) gatherLabels(credit []number, wanted func(number) bool) *labels {
	l := &labels{
		blocks: [][]label{make([]label, 1, labelBlock)}, first: make([]int32, len(e.nodes)), linked: make([]edge, len(e.nodes)),
		usedAnchors: make([]bool, len(e.anchors)), usedNodes: make([]bool, len(e.nodes)),
	}
	byHash, ofAnchor := map[uint64]int32{}, make([]int32, len(e.anchors))
	for i, a := range e.anchors {
		if to := credit[a.target]; to != 0 && wanted(to) && e.describes(a, to) {
			hash := maphash.String(hashSeed, a.text) + uint64(to)
			if ofAnchor[i] = byHash[hash]; ofAnchor[i] == 0 {
				ofAnchor[i] = l.add(to, a.text)
				byHash[hash] = ofAnchor[i]
			}
		}
	}
	e.w.note(e.eachLinks(func(n *node, v *version, links []link) {
		counts, self := v == n.current() && e.speaks(n), credit[n.number]
		for _, link := range links {
			to, at := credit[link.target], int32(0)
			if link.position >= 0 {
				l.usedAnchors[link.position], at = true, ofAnchor[link.position]
			}
			if link.target == n.number {
				continue
			}
			if l.usedNodes[link.target] = true; !counts {
				continue
			}
			if l.linked[to] |= edgeKind(link.flags)&conferEdge | followEdge; to == self {
				continue
			}
			if link.position < 0 && to != 0 && wanted(to) && e.describes(link.anchor, to) {
				at = l.spare(to, link.text)
			}
			if label := l.at(at); label.lastPage != n.number {
				label.lastPage, label.pages = n.number, label.pages+1
			}
		}
	}))
	for n := range e.all() {
		if target := e.leavesSite(n); target != nil && !e.speaks(n) {
			l.linked[target.number] |= followEdge
		}
	}
	return l
}

func (e *editor) describes(a anchor, to number) bool {
	return a.text != "" && a.flags&(page.NoFollow|page.Unendorsed) == 0 && (a.flags&page.Navigation == 0 || e.nodes[to].finding.cause == unreadFile)
}

func (l *labels) add(to number, text string) int32 {
	if len(l.blocks[len(l.blocks)-1]) == labelBlock {
		l.blocks = append(l.blocks, make([]label, 0, labelBlock))
	}
	last := len(l.blocks) - 1
	l.blocks[last] = append(l.blocks[last], label{text: text, next: l.first[to]})
	l.first[to] = int32(last*labelBlock + len(l.blocks[last]) - 1)
	return l.first[to]
}

// spare finds or adds a text among the last few that a node got; it gives 0 if there is no room.
func (l *labels) spare(to number, text string) int32 {
	at := l.first[to]
	for range maxSpareLabels {
		if at == 0 {
			return l.add(to, strings.Clone(text)) // the text shares a whole page's links
		} else if l.at(at).text == text {
			return at
		}
		at = l.at(at).next
	}
	return 0
}

// of gives a node's link texts, the most used first. A link's text has a line for each wording on its page.
func (l *labels) of(n number) (texts []index.LinkText) {
	for at := l.first[n]; at != 0; at = l.at(at).next {
		if label := l.at(at); label.pages > 0 {
			for line := range strings.SplitSeq(label.text, "\n") {
				texts = append(texts, index.LinkText{Text: line, Pages: int(label.pages)})
			}
		}
	}
	return sumLinkTexts(texts)
}

// sumLinkTexts merges equal texts, and puts the most used first.
func sumLinkTexts(all []index.LinkText) []index.LinkText {
	slices.SortFunc(all, func(a, b index.LinkText) int { return strings.Compare(a.Text, b.Text) })
	texts := all[:0]
	for _, text := range all {
		if last := len(texts) - 1; last >= 0 && texts[last].Text == text.Text {
			texts[last].Pages += text.Pages
		} else {
			texts = append(texts, text)
		}
	}
	slices.SortFunc(texts, func(a, b index.LinkText) int {
		if a.Pages != b.Pages {
			return b.Pages - a.Pages
		}
		return strings.Compare(a.Text, b.Text)
	})
	return texts
}
