package catalog

// Every crawl changes when each URL was last tried, and mostly nothing else, so
// that is stored apart from the nodes. A block has two numbers for each node
// number in turn: the crawl, and the time in Unix seconds XOR the one before it.

import (
	"encoding/binary"
	"maps"
	"slices"

	"webindex/pkg/codec"
)

func (g *graph) loadVisits() error {
	return scan(g.store, partKey(g.id, visitPart), func(block, value []byte) error {
		if len(block) != 4 {
			return damaged("a key is cut short")
		}
		d, tried := codec.NewDecoder(value), uint64(0)
		for i := int(binary.BigEndian.Uint32(block)) * blockSize; d.Len() > 0 && i < len(g.nodes); i++ {
			crawl := uint32(d.Uint())
			if tried ^= d.Uint(); g.nodes[i] != nil {
				g.nodes[i].crawl, g.nodes[i].tried = crawl, int64(tried)
			}
		}
		return d.Err()
	})
}

func (e *editor) visit(n *node, crawl uint32, at int64) {
	if n.crawl != crawl || n.tried != at {
		n.crawl, n.tried, e.dirtyVisits[int(n.number)/blockSize] = crawl, at, true
	}
}

func (e *editor) saveVisits() {
	for _, block := range slices.Sorted(maps.Keys(e.dirtyVisits)) {
		b, last := e.buffer[:0], int64(0)
		for _, n := range e.nodes[block*blockSize : min((block+1)*blockSize, len(e.nodes))] {
			if n == nil {
				b = append(b, 0, 0)
				continue
			}
			b, last = codec.AppendUint(codec.AppendUint(b, n.crawl), uint64(n.tried^last)), n.tried
		}
		e.w.set(blockKey(e.id, visitPart, block), b)
	}
	clear(e.dirtyVisits)
}
