package catalog

import (
	"fmt"
	"iter"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/codec"
	"webindex/pkg/site"
)

// graph is one site in memory: its nodes and, once they are needed, its anchors. Links stay in the store.
type graph struct {
	ledger
	id     site.ID
	store  pebble.Reader
	placer *site.Placer
	origin int // the length of the root without its path

	nodes     []*node // by number; nil where a number is free
	byAddress addressBook
	anchors   []anchor
}

// openGraph reads a site's ledger, but no node. It gives nil for a site that is not in the catalog.
func openGraph(store pebble.Reader, id site.ID) (*graph, error) {
	l, found, err := readLedger(store, id)
	if !found || err != nil {
		return nil, err
	}
	return newGraph(store, l), nil
}

func newGraph(store pebble.Reader, l ledger) *graph {
	g := &graph{ledger: l, id: l.Scope.Site.ID, store: store, nodes: []*node{nil}}
	g.setScope(l.Scope)
	return g
}

func (g *graph) setScope(scope site.Scope) {
	g.Scope, g.placer, g.origin = scope, scope.Placer(), len(scope.Site.Root)-len(scope.Site.Root.Target())
}

func (g *graph) loadNodes() error {
	var all []*node
	var spare []node
	last := number(0)
	err := scan(g.store, partKey(g.id, nodePart), func(key, value []byte) error {
		if len(spare) == 0 {
			spare = make([]node, min(len(all)+8, 1024))
		}
		n := &spare[0]
		all, spare = append(all, n), spare[1:]
		err := n.decode(key, value)
		last = max(last, n.number)
		return err
	})
	if err != nil {
		return err
	}
	g.nodes = make([]*node, last+1)
	for _, n := range all {
		if g.nodes[n.number] != nil {
			return damaged("two URLs have one number")
		}
		g.nodes[n.number] = n
		g.byAddress.add(n)
	}
	return g.loadVisits()
}

func damaged(what string) error { return fmt.Errorf("%w: %s", codec.ErrCorrupt, what) }

// all gives the nodes in the order of their numbers, which depends on the site's history.
func (g *graph) all() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, n := range g.nodes {
			if n != nil && !yield(n) {
				return
			}
		}
	}
}

func (g *graph) find(a address) *node { return g.byAddress.find(g.nodes, a) }

func nodeKey(id site.ID, a address) []byte { return append(partKey(id, nodePart), a...) }

// readNode reads one node without the rest of its site; it gives nil for an unknown URL.
func readNode(store pebble.Reader, id site.ID, a address) (*node, error) {
	value, err := get(store, nodeKey(id, a))
	if value == nil {
		return nil, err
	}
	n := new(node)
	return n, n.decode([]byte(a), value)
}

func addressOf(u, root site.URL) address {
	if u.Under(root) {
		return address(u.Target())
	}
	return address(u)
}

func (a address) url(root site.URL) site.URL {
	if strings.HasPrefix(string(a), "/") {
		return root.WithTarget(string(a))
	}
	return site.URL(a)
}

func (g *graph) address(u site.URL) address {
	if strings.HasPrefix(string(u), string(g.Scope.Site.Root)) {
		return address(u[g.origin:])
	}
	return addressOf(u, g.Scope.Site.Root)
}

func (g *graph) url(a address) site.URL { return a.url(g.Scope.Site.Root) }
