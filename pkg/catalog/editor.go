package catalog

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"webindex/pkg/codec"
	"webindex/pkg/hostdb"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// editor changes one site. Links and text go to the batch and the index at
// once; nodes, anchors and the ledger wait in memory until save.
type editor struct {
	*graph
	w      *Writer
	site   *Site
	weight int // its memory in nodes, when it was last in hand

	touched   bool // there is something to save
	unsettled bool // what was fetched has changed since states were last derived

	freeNumbers               []number
	freeAnchors               []int32
	anchorAt                  map[uint64]int32 // by the hash of spellLink; nil until a link is added
	dirtyAnchors, dirtyVisits map[int]bool     // by block
	*buffers
}

// buffers are shared by all editors, since each would keep room for its largest page.
type buffers struct{ buffer, linksBuffer []byte }

func newEditor(w *Writer, g *graph) *editor {
	e := &editor{graph: g, w: w, site: w.sites[g.id], buffers: &w.buffers, dirtyAnchors: map[int]bool{}, dirtyVisits: map[int]bool{}}
	for i := len(g.nodes) - 1; i > 0; i-- {
		if g.nodes[i] == nil {
			e.freeNumbers = append(e.freeNumbers, number(i))
		}
	}
	return e
}

// touch notes a change that can alter states.
func (e *editor) touch() { e.touched, e.unsettled, e.Calm = true, true, false }

// node finds a URL's node, or adds one.
func (e *editor) node(a address) *node {
	if n := e.find(a); n != nil {
		return n
	}
	n := &node{address: address(strings.Clone(string(a))), rare: &ordinary, dirty: true, number: number(len(e.nodes))}
	_, n.place, _ = e.placer.Place(e.url(a))
	if last := len(e.freeNumbers) - 1; last >= 0 {
		n.number, e.freeNumbers = e.freeNumbers[last], e.freeNumbers[:last]
	} else {
		e.nodes = append(e.nodes, nil)
	}
	e.nodes[n.number] = n
	e.byAddress.add(n)
	e.touch()
	return n
}

// forget deletes a node that is empty, and that nothing refers to.
func (e *editor) forget(n *node) {
	e.setInbound(n, nil)
	e.visit(n, 0, 0)
	e.w.delete(nodeKey(e.id, n.address))
	e.nodes[n.number], e.freeNumbers = nil, append(e.freeNumbers, n.number)
}

// put gives a text a new entry in the index, hidden until settling shows it.
func (e *editor) put(n *node, record *page.Record, text *page.Text) entry {
	id := e.w.newEntry()
	e.w.note(e.w.index.Put(index.Document{
		ID: id, Site: e.id, URL: e.url(n.address), Type: record.Type, Modified: record.Modified, Flags: record.Flags & shownFlags, Text: text,
	}))
	e.w.note(e.w.index.SetStanding(id, index.Standing{Hidden: true}))
	return id
}

// release deletes an entry, unless the node still uses it.
func (e *editor) release(n *node, id entry) {
	if id == 0 || n.uses(id) {
		return
	}
	if n.shown == id {
		n.shown = 0
	}
	e.w.note(e.w.index.Delete(id))
	e.w.freed.Add(uint32(id))
}

// retire deletes the text and links of a version that the node has let go of, but for what its others share.
func (e *editor) retire(n *node, old *version) {
	n.dirty = true
	e.release(n, old.entry)
	for v := range n.versions {
		if v.hasLinks() && v.slot == old.slot {
			return
		}
	}
	if old.hasLinks() {
		e.w.delete(e.linksKey(n, old))
	}
}

func (e *editor) dropPrior(n *node) {
	if old := n.prior; old != nil {
		n.change(func(r *rare) { r.prior = nil })
		e.retire(n, old)
	}
}

func (e *editor) dropMade(n *node) {
	if old := n.made; old != 0 {
		n.change(func(r *rare) { r.made, r.recipe = 0, 0 })
		e.release(n, old)
	}
}

// revert makes the prior version the latest again.
func (e *editor) revert(n *node) {
	n.latest, *n.prior = *n.prior, n.latest
	e.dropPrior(n)
	e.touch()
}

// unprotect ends a node's claim to stay until a crawl's end.
func (e *editor) unprotect(n *node) {
	e.dropPrior(n)
	n.mark(establishedMark|countedMark|heldMark, false)
}

// empty drops all that was fetched for a node.
func (e *editor) empty(n *node) {
	e.unprotect(n)
	e.dropMade(n)
	if old := n.latest; old.outcome != 0 || n.failing != 0 {
		n.latest = version{}
		n.recover()
		e.retire(n, &old)
	}
}

// spellLink appends the form of a link that is hashed.
func spellLink(b []byte, target address, text string, flags page.LinkFlags) []byte {
	return append(codec.AppendString(codec.AppendString(b, target), text), byte(flags))
}

// storeLinks writes a version's links, and adds the nodes and anchors that they need.
func (e *editor) storeLinks(n *node, v *version, links []page.Link) {
	if e.indexAnchors(); e.w.err != nil {
		return
	}
	value, last := e.linksBuffer[:0], 0
	for _, l := range links {
		stored := e.intern(l)
		if stored.position < 0 {
			value = stored.append(append(value, 0))
			continue
		}
		step := stored.position - last
		value, last = codec.AppendUint(value, uint64(step<<1^step>>63)+1), stored.position
	}
	e.linksBuffer = value
	e.w.set(e.linksKey(n, v), value)
}

func (e *editor) indexAnchors() {
	if e.anchorAt != nil {
		return
	}
	e.w.note(e.loadAnchors())
	e.anchorAt, e.freeAnchors = make(map[uint64]int32, len(e.anchors)), nil
	for i, a := range slices.Backward(e.anchors) {
		if a.target == 0 {
			e.freeAnchors = append(e.freeAnchors, int32(i))
			continue
		}
		e.buffer = spellLink(e.buffer[:0], e.nodes[a.target].address, a.text, a.flags)
		e.anchorAt[maphash.Bytes(hashSeed, e.buffer)] = int32(i)
	}
}

func (e *editor) intern(l page.Link) link {
	target := e.address(l.URL)
	e.buffer = spellLink(e.buffer[:0], target, l.Text, l.Flags)
	hash := maphash.Bytes(hashSeed, e.buffer)
	if at, known := e.anchorAt[hash]; known {
		return link{e.anchors[at], int(at)}
	}
	a, at := anchor{e.node(target).number, l.Flags, l.Text}, len(e.anchors)
	if last := len(e.freeAnchors) - 1; last >= 0 {
		at, e.freeAnchors = int(e.freeAnchors[last]), e.freeAnchors[:last]
		e.anchors[at] = a
	} else if at < maxAnchors {
		e.anchors = append(e.anchors, a)
	} else {
		return link{a, -1}
	}
	e.anchorAt[hash], e.dirtyAnchors[at/blockSize] = int32(at), true
	return link{a, at}
}

// save settles the site if need be, and puts what changed into the batch.
func (e *editor) save() {
	if e.unsettled {
		e.settle(&judgement{})
	}
	if !e.touched || e.w.failed() {
		return
	}
	e.touched = false
	for _, block := range slices.Sorted(maps.Keys(e.dirtyAnchors)) {
		e.buffer = e.buffer[:0]
		for _, a := range e.anchors[block*blockSize : min((block+1)*blockSize, len(e.anchors))] {
			e.buffer = a.append(e.buffer)
		}
		e.w.set(blockKey(e.id, anchorPart, block), e.buffer)
		e.w.spill()
	}
	clear(e.dirtyAnchors)
	var dirty []*node
	for n := range e.all() {
		if n.dirty {
			dirty = append(dirty, n)
		}
	}
	// Keys in order cost pebble least.
	slices.SortFunc(dirty, func(a, b *node) int { return cmp.Compare(a.address, b.address) })
	for _, n := range dirty {
		e.buffer, n.dirty = n.append(e.buffer[:0]), false
		e.w.set(nodeKey(e.id, n.address), e.buffer)
		e.w.spill()
	}
	e.saveVisits()
	e.saveSite()
}

func (e *editor) saveSite() {
	holdings := hostdb.Holdings{Pages: e.States[page.StateIndexed]}
	s := e.site
	s.Site, s.fingerprint, s.Pages, s.heldSince = e.Scope.Site, e.w.fingerprint(e.Scope), holdings.Pages, 0
	if e.Hold != nil {
		holdings.Held, holdings.HeldCrawl, s.heldSince = e.Hold.Pages, e.Hold.Crawl, e.Hold.First
	}
	e.w.putSite(s)
	value, err := json.Marshal(e.ledger)
	e.w.note(err)
	e.w.set(partKey(e.id, ledgerPart), value)
	e.saveReceipt()
	e.w.owe(e.id, func(d *Debt) {
		if d.Holdings = &holdings; e.Hold == nil {
			d.Hold = nil
		}
	})
}

// inside gives the node of a URL that is the site's to keep, or nil.
func (e *editor) inside(u site.URL) *node {
	if n := e.find(e.address(u)); n != nil && n.place == site.Inside {
		return n
	}
	if _, place, _ := e.placer.Place(u); place != site.Inside {
		return nil
	}
	return e.node(e.address(u))
}
