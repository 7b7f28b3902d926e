package catalog

// What a site's links say of a URL beyond it is stored under that URL, without
// its scheme and "www.", whether or not it is in a site yet. So a page gathers
// its links from other sites by one seek, and no update reads another site.
// The value is 1 if some link is endorsed, else 0; then the commonest link texts.

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

const (
	// maxInboundTexts is how many texts one site gives a page of another.
	maxInboundTexts = 8
	// maxOuterImportance bounds what links from other sites add to a page's importance.
	maxOuterImportance = 8
)

func inboundPrefix(u site.URL) []byte {
	return append(append([]byte{inboundSpace}, u.TwinHost()...), u.Target()...)
}

// inbound is the value of an outside node's key, or nil if it has none. A private site's words must not find other sites' pages.
func (l *labels) inbound(n *node, private bool) []byte {
	if n.place != site.Outside || l.linked[n.number] == 0 {
		return nil
	} else if private {
		return []byte{0}
	}
	value, texts := []byte{bit(l.linked[n.number]&conferEdge != 0)}, l.of(n.number)
	for _, text := range texts[:min(len(texts), maxInboundTexts)] {
		value = codec.AppendString(value, text.Text)
	}
	return value
}

func (e *editor) setInbound(n *node, value []byte) {
	hash := uint64(0)
	if value != nil {
		hash = xxh3.Hash(value) | 1
	}
	if hash == n.inbound {
		return
	}
	u := e.url(n.address)
	// Twins of one outside URL are nodes of their own, so the node's number keeps their keys apart.
	key := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(append(inboundPrefix(u), 0), uint32(e.id)), uint32(n.number))
	if n.change(func(r *rare) { r.inbound = hash }); value == nil {
		e.w.delete(key)
	} else {
		e.w.set(key, value)
	}
	if owner, spelled, owned := e.w.roster.Directory.Owner(u); owned && e.w.sites[owner.ID] != nil {
		e.w.stale[spelled] = true
	}
}

// linkingSite reads the site's id from the end of an inbound key.
func linkingSite(key []byte) site.ID {
	if len(key) < 8 {
		return 0
	}
	return site.ID(binary.BigEndian.Uint32(key[len(key)-8:]))
}

// recountLinksTo notes that links into a site that has come or gone are no
// longer, or again, external URLs. It spares the sites that were counted since a site with this id was added.
func (w *Writer) recountLinksTo(root site.URL, since site.ID) {
	w.note(scan(w.batch, bytes.TrimSuffix(inboundPrefix(root), []byte("/")), func(rest, _ []byte) error {
		if s := w.sites[linkingSite(rest)]; s != nil && s.counted < since {
			w.recount(s)
		}
		return nil
	}))
}

// recount owes the external-URL database a site's links.
func (w *Writer) recount(s *Site) {
	if debt := w.debts[s.ID]; debt == nil || !debt.Outlinks {
		w.owe(s.ID, func(d *Debt) { d.Outlinks = true })
	}
	if hosts := w.roster.Hosts; len(hosts) > 0 && hosts[len(hosts)-1].ID > s.counted {
		s.counted = hosts[len(hosts)-1].ID
		w.putSite(s)
	}
}

// inbound reads what other sites say of pages.
type inbound struct {
	w    *Writer
	keys *pebble.Iterator
	none bool // no other site links to the one in hand
}

func (w *Writer) openInbound() *inbound {
	keys, err := w.batch.NewIter(&pebble.IterOptions{LowerBound: []byte{inboundSpace}, UpperBound: []byte{inboundSpace + 1}})
	w.note(err)
	return &inbound{w: w, keys: keys, none: err != nil}
}

// within spares the seeks for a site that no other links to.
func (in *inbound) within(s site.Site) *inbound {
	prefix := bytes.TrimSuffix(inboundPrefix(s.Root), []byte("/"))
	if !in.none && !s.Settings.Subdomains {
		in.none = !in.keys.SeekGE(prefix) || !bytes.HasPrefix(in.keys.Key(), prefix)
	}
	return in
}

func (in *inbound) close() {
	if in.keys != nil {
		in.w.note(in.keys.Close())
	}
}

// present gives the index a findable node's standing, and the text of other sites' links to it. Each site counts once.
func (in *inbound) present(n *node, root site.URL) {
	var texts []index.LinkText
	endorsers := 0
	if !in.none && !n.finding.cause.passesOn() {
		texts, endorsers = in.gather(n, root)
	}
	importance := importanceOf(n.importance) + min(math.Log2(1+float64(endorsers)), maxOuterImportance)
	in.w.note(in.w.index.SetStanding(n.shown, index.Standing{Importance: float32(importance), Duplicate: n.finding.cause.passesOn()}))
	in.w.note(in.w.index.SetLinkText(n.shown, index.OuterLinks, texts))
}

func (in *inbound) gather(n *node, root site.URL) (texts []index.LinkText, endorsers int) {
	said := map[site.ID][]string{}
	for line := range strings.Lines(n.aliases + string(n.address)) {
		prefix := append(inboundPrefix(address(strings.TrimSuffix(line, "\n")).url(root)), 0)
		for ok := in.keys.SeekGE(prefix); ok && bytes.HasPrefix(in.keys.Key(), prefix); ok = in.keys.Next() {
			from, d := linkingSite(in.keys.Key()), codec.NewDecoder(in.keys.Value())
			if d.UpTo(1) == 1 {
				list := said[from]
				for d.Len() > 0 {
					list = append(list, d.Text())
				}
				said[from] = list
			}
			in.w.note(d.Err())
		}
	}
	for _, list := range said {
		slices.SortFunc(list, strings.Compare)
		for _, text := range slices.Compact(list) {
			texts = append(texts, index.LinkText{Text: text, Pages: 1})
		}
	}
	return sumLinkTexts(texts), len(said)
}

// refreshStale presents anew the pages whose links from other sites have changed. All sites must be saved.
func (w *Writer) refreshStale() {
	if len(w.stale) == 0 {
		return
	}
	in := w.openInbound()
	defer in.close()
	for _, u := range slices.Sorted(maps.Keys(w.stale)) {
		owner, _, _ := w.roster.Directory.Owner(u)
		s := w.sites[owner.ID]
		if s == nil || w.failed() {
			continue
		}
		find := func(a address) (*node, error) { return readNode(w.batch, s.ID, a) }
		n, err := find(addressOf(u, s.Root))
		if err == nil {
			n, err = credited(n, find)
		}
		if w.note(err); err == nil && n != nil && n.shown != 0 {
			in.present(n, s.Root)
		}
	}
	clear(w.stale)
}
