package catalog

import "webindex/pkg/page"

// edge is all of one page's links to one target: its number, above the bits below.
type edge uint32

const (
	followEdge  edge = 1 << iota
	conferEdge       // some link is endorsed
	contentEdge      // some endorsed link is not navigation
	frameEdge
	edgeBits = iota

	maxNumber = 1<<(32-edgeBits) - 1
)

func (e edge) target() number { return number(e >> edgeBits) }

func edgeKind(flags page.LinkFlags) (e edge) {
	if flags&page.Frame != 0 {
		e = frameEdge
	}
	switch {
	case flags&page.NoFollow != 0:
		return e
	case flags&page.Unendorsed != 0:
		return e | followEdge
	case flags&page.Navigation != 0:
		return e | followEdge | conferEdge
	}
	return e | followEdge | conferEdge | contentEdge
}

// edgesAtOnce is how many edges share an allocation.
const edgesAtOnce = 1 << 14

// loadEdges gives each version its edges: its links merged by target, without those to itself.
func (g *graph) loadEdges() error {
	at := make([]int32, len(g.nodes))
	var room []edge
	return g.eachLinks(func(n *node, v *version, links []link) {
		if cap(room) < len(links) {
			room = make([]edge, 0, max(len(links), min(8*len(g.nodes), edgesAtOnce)))
		}
		edges := room
		for _, l := range links {
			if i := int(at[l.target]); i < len(edges) && edges[i].target() == l.target {
				edges[i] |= edgeKind(l.flags)
			} else if l.target != n.number {
				at[l.target] = int32(len(edges))
				edges = append(edges, edge(l.target)<<edgeBits|edgeKind(l.flags))
			}
		}
		v.out, room = edges, edges[len(edges):]
	})
}

func (g *graph) dropEdges() {
	for n := range g.all() {
		for v := range n.versions {
			v.out = nil
		}
	}
}
