package catalog

// Most links of a site repeat, so each distinct one is stored once, as an
// anchor: its target's number, its flags and its text. A block of anchors is
// those three for each in turn; a target of 0 marks a free one.
//
// A page's links are in the order of the page. Each is 1 plus the zigzag
// difference of its anchor's position from the last one's; or, once the site's
// table of anchors is full, 0 and the anchor itself.

import (
	"encoding/binary"
	"math"

	"webindex/pkg/codec"
	"webindex/pkg/page"
)

const maxAnchors = 1 << 20

type anchor struct {
	target number
	flags  page.LinkFlags
	text   string
}

func (a anchor) append(b []byte) []byte {
	return codec.AppendString(codec.AppendUint(codec.AppendUint(b, a.target), a.flags), a.text)
}

// decodeAnchor takes the text from whole, the decoder's input as a string, to spare an allocation.
func (g *graph) decodeAnchor(d *codec.Decoder, whole string) anchor {
	a := anchor{target: number(d.UpTo(len(g.nodes) - 1)), flags: page.LinkFlags(d.UpTo(math.MaxUint8))}
	length := len(d.Bytes())
	a.text = whole[len(whole)-d.Len()-length:][:length]
	if a.target != 0 && g.nodes[a.target] == nil {
		d.Fail()
	}
	return a
}

func (g *graph) loadAnchors() error {
	if g.anchors != nil {
		return nil
	}
	const smallestAnchor = 3 // bytes
	blocks, size := []string(nil), 0
	err := scan(g.store, partKey(g.id, anchorPart), func(block, value []byte) error {
		if len(block) != 4 || int(binary.BigEndian.Uint32(block)) != len(blocks) {
			return damaged("a block of links is missing")
		}
		blocks, size = append(blocks, string(value)), size+len(value)
		return nil
	})
	anchors, data := make([]anchor, 0, min(len(blocks)*blockSize, size/smallestAnchor)), []byte(nil)
	for i := 0; i < len(blocks) && err == nil; i++ {
		data = append(data[:0], blocks[i]...)
		d := codec.NewDecoder(data)
		if len(anchors) != i*blockSize {
			d.Fail()
		}
		for d.Len() > 0 {
			anchors = append(anchors, g.decodeAnchor(d, blocks[i]))
		}
		err = d.Err()
	}
	if err == nil {
		g.anchors = anchors
	}
	return err
}

// link is a decoded link: an anchor, and its position in the table or -1.
type link struct {
	anchor
	position int
}

func (g *graph) decodeLinks(links []link, value []byte) ([]link, error) {
	d, whole, position := codec.NewDecoder(value), "", 0
	for d.Len() > 0 {
		l := link{position: -1}
		if step := d.Uint(); step == 0 {
			if whole == "" {
				whole = string(value)
			}
			l.anchor = g.decodeAnchor(d, whole)
		} else if position += int((step-1)>>1) ^ -int((step-1)&1); uint(position) < uint(len(g.anchors)) {
			l = link{g.anchors[position], position}
		}
		if l.target == 0 {
			d.Fail()
		}
		links = append(links, l)
	}
	return links, d.Err()
}

func (g *graph) linksKey(n *node, v *version) []byte {
	return append(binary.BigEndian.AppendUint32(partKey(g.id, linksPart), uint32(n.number)), v.slot)
}

// linksOf reads the links of one version.
func (g *graph) linksOf(n *node, v *version) ([]link, error) {
	if err := g.loadAnchors(); err != nil || !v.hasLinks() {
		return nil, err
	}
	value, err := get(g.store, g.linksKey(n, v))
	if err != nil {
		return nil, err
	}
	return g.decodeLinks(nil, value)
}

// eachLinks visits every version that has links. The links are good for one visit.
func (g *graph) eachLinks(visit func(n *node, v *version, links []link)) error {
	if err := g.loadAnchors(); err != nil {
		return err
	}
	var links []link
	return scan(g.store, partKey(g.id, linksPart), func(key, value []byte) (err error) {
		if len(key) != 5 || int(binary.BigEndian.Uint32(key)) >= len(g.nodes) || g.nodes[binary.BigEndian.Uint32(key)] == nil {
			return damaged("there are links of no page")
		}
		if links, err = g.decodeLinks(links[:0], value); err != nil {
			return err
		}
		n := g.nodes[binary.BigEndian.Uint32(key)]
		for v := range n.versions {
			if v.hasLinks() && v.slot == key[4] {
				visit(n, v, links)
			}
		}
		return nil
	})
}
