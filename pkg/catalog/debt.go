package catalog

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Debt is what the small databases have yet to hear of a site. It commits with
// the change that caused it and stays until Paid, so a kill loses none of it.
type Debt struct {
	Site     site.ID          `json:"site"`
	Removed  bool             `json:"removed,omitempty"`
	Outlinks bool             `json:"outlinks,omitempty"` // its links to other hosts may have changed
	Moved    bool             `json:"moved,omitempty"`    // one of the Ends changes its address
	Ends     []Ending         `json:"ends,omitempty"`
	Holdings *hostdb.Holdings `json:"holdings,omitempty"`
	// Crawl is the last crawl's number, where an older host database was restored and gives out used ones.
	Crawl uint32 `json:"crawl,omitempty"`
	// Hold is set if one of the Ends held a mass removal that still stands.
	Hold *Hold `json:"hold,omitempty"`
}

// Ending is how a crawl ended, without its lists of URLs.
type Ending struct {
	Header spool.Header `json:"header"`
	End    spool.End    `json:"end"`
}

func readDebts(r pebble.Reader) (map[site.ID]*Debt, error) {
	debts := map[site.ID]*Debt{}
	return debts, scan(r, []byte{debtSpace}, func(id, value []byte) error {
		if len(id) != 4 {
			return damaged("a key is cut short")
		}
		debt := new(Debt)
		debts[site.ID(binary.BigEndian.Uint32(id))] = debt
		return decodeJSON(value, debt)
	})
}

// owe changes a site's debt.
func (w *Writer) owe(id site.ID, change func(*Debt)) {
	debt := w.debts[id]
	if debt == nil {
		debt = &Debt{Site: id}
		w.debts[id] = debt
	}
	change(debt)
	value, err := json.Marshal(debt)
	w.note(err)
	w.set(siteKey(debtSpace, id), value)
}

// Debts lists what is owed, by site. Call it after Publish.
func (w *Writer) Debts() []*Debt {
	debts := make([]*Debt, 0, len(w.debts))
	for _, id := range slices.Sorted(maps.Keys(w.debts)) {
		debts = append(debts, w.debts[id])
	}
	return debts
}

// Paid forgets the debts.
func (w *Writer) Paid() error {
	batch := w.db.NewBatch()
	defer batch.Close()
	for id := range w.debts {
		w.note(batch.Delete(siteKey(debtSpace, id), nil))
	}
	clear(w.debts)
	w.note(w.db.Commit(batch))
	return w.err
}

// Outlinks sums up a site's links and redirects to URLs outside all the sites.
func (w *Writer) Outlinks(id site.ID, sites *site.Directory) (*hostdb.Outlinks, error) {
	outlinks := hostdb.NewOutlinks(sites)
	e, err := w.editor(id)
	if err != nil {
		return nil, err
	}
	for n := range e.all() {
		if target := e.leavesSite(n); target != nil {
			outlinks.Add(e.url(n.address), page.Link{URL: e.url(target.address)})
		}
	}
	outside := make([]bool, len(e.nodes))
	for n := range e.all() {
		outside[n.number] = n.place == site.Outside
	}
	return outlinks, e.eachLinks(func(n *node, v *version, links []link) {
		if v != n.current() || !e.speaks(n) {
			return
		}
		from := e.url(n.address)
		for _, l := range links {
			if outside[l.target] {
				outlinks.Add(from, page.Link{URL: e.url(e.nodes[l.target].address), Text: l.text, Flags: l.flags})
			}
		}
	})
}

// leavesSite gives the outside URL that a node redirects to, or nil.
func (g *graph) leavesSite(n *node) *node {
	if n.latest.redirects() && n.depth > 0 {
		if target := g.find(n.latest.target); target != nil && target.place == site.Outside {
			return target
		}
	}
	return nil
}
