package catalog

import (
	"bytes"
	"testing"

	"webindex/pkg/page"
)

func FuzzNode(f *testing.F) {
	v := version{outcome: page.Fetched, status: 200, entry: 7, text: digestOf(nil), target: "/b", record: "r"}
	f.Add((&node{number: 1, rare: &ordinary}).append(nil))
	f.Add((&node{number: 2, latest: v, finding: finding{sameText, "/c"}, rare: &rare{failing: 5, prior: &v, aliases: "/d\n"}}).append(nil))
	f.Fuzz(func(t *testing.T, value []byte) {
		var first, second node
		if first.decode([]byte("/a"), value) != nil {
			return
		}
		first.latest.fetched()
		stored := first.append(nil)
		if err := second.decode([]byte("/a"), stored); err != nil || !bytes.Equal(second.append(nil), stored) {
			t.Errorf("%+v came back as %+v (%v)", first, second, err)
		}
	})
}

func FuzzLinks(f *testing.F) {
	f.Add([]byte{1, 5, 0, 1, 0, 1, 'x'})
	g := &graph{nodes: []*node{nil, {number: 1}, nil}, anchors: []anchor{{target: 1}, {}, {target: 1, text: "a"}}}
	f.Fuzz(func(t *testing.T, value []byte) {
		links, err := g.decodeLinks(nil, value)
		for _, l := range links {
			if err == nil && g.nodes[l.target] == nil {
				t.Errorf("%+v leads to no node", l)
			}
		}
	})
}
