package catalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"webindex/pkg/hostdb"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

// Follow brings the catalog in line with the host database: removals, blocks,
// exclusions, start files, more specific sites, settings and accepted holds.
// It reads no page of a site for which none of those changed. Call it before Apply.
func (w *Writer) Follow(roster *hostdb.Roster) error {
	w.roster = roster
	for _, host := range roster.Hosts {
		s := w.sites[host.ID]
		switch {
		case w.failed():
			return w.err
		case host.Removing:
			w.Remove(host.ID)
			w.owe(host.ID, func(d *Debt) { *d = Debt{Site: host.ID, Removed: true} })
		case s == nil:
		case !s.added.Equal(host.Added): // a new host database has given the id to another site
			w.Remove(host.ID)
		case w.debts[host.ID] == nil || !w.debts[host.ID].Moved: // else the roster is behind
			w.followHost(s, host)
		}
	}
	return w.err
}

func (w *Writer) followHost(s *Site, host *hostdb.Host) {
	scope, received := w.roster.Scope(host.ID), host.Source != ""
	rescoped := w.fingerprint(scope) != s.fingerprint || received != s.Received
	accepted := s.heldSince != 0 && host.Accepted >= s.heldSince
	if !rescoped && !accepted {
		return
	}
	e, err := w.editor(host.ID)
	if err != nil {
		return
	}
	if e.Signed != nil && !received {
		e.takeOver()
	}
	if s.Received = received; rescoped {
		e.rescope(scope)
	}
	if accepted && e.Hold != nil {
		e.settle(&judgement{accepted: true})
	}
}

func (w *Writer) fingerprint(scope site.Scope) uint64 {
	data, err := json.Marshal(scope)
	w.note(err)
	return xxh3.Hash(data)
}

func (w *Writer) host(id site.ID) *hostdb.Host {
	i, found := slices.BinarySearchFunc(w.roster.Hosts, id, func(h *hostdb.Host, id site.ID) int { return cmp.Compare(h.ID, id) })
	if !found || w.roster.Hosts[i].Removing {
		return nil
	}
	return w.roster.Hosts[i]
}

// Unlisted gives the sites of the catalog that the host database does not know, as after its loss.
func (w *Writer) Unlisted() []Site {
	var unlisted []Site
	for _, id := range slices.Sorted(maps.Keys(w.sites)) {
		if w.host(id) == nil {
			unlisted = append(unlisted, *w.sites[id])
		}
	}
	return unlisted
}

// Lost gives the sites that the host database counts pages for, and that the catalog does not have.
func (w *Writer) Lost() (lost []site.ID) {
	for _, host := range w.roster.Hosts {
		if host.Holdings.Pages > 0 && !host.Removing && w.sites[host.ID] == nil {
			lost = append(lost, host.ID)
		}
	}
	return lost
}

// admit starts a site, when its first file comes.
func (w *Writer) admit(host *hostdb.Host) {
	scope := w.roster.Scope(host.ID)
	w.sites[host.ID] = &Site{Site: scope.Site, Received: host.Source != "", added: host.Added, fingerprint: w.fingerprint(scope)}
	data, err := json.Marshal(ledger{Scope: scope})
	w.note(err)
	w.set(partKey(host.ID, ledgerPart), data)
	w.recountLinksTo(scope.Site.Root, host.ID)
}

// Remove takes a site out, with all its pages.
func (w *Writer) Remove(id site.ID) {
	if w.sites[id] == nil {
		return
	}
	e, err := w.editor(id)
	if err != nil {
		return
	}
	for n := range e.all() {
		e.empty(n)
		e.setInbound(n, nil)
	}
	prefix := siteKey(graphSpace, id)
	w.note(w.batch.DeleteRange(prefix, after(prefix), nil))
	w.delete(siteKey(siteSpace, id))
	w.delete(siteKey(debtSpace, id))
	delete(w.sites, id)
	delete(w.editors, id)
	delete(w.debts, id)
	w.recountLinksTo(e.Scope.Site.Root, math.MaxUint32)
}

// rescope applies a new scope at once: it is the operator's word.
func (e *editor) rescope(scope site.Scope) {
	was, moved := e.placer, scope.Site.Root != e.Scope.Site.Root
	e.setScope(scope)
	e.site.fingerprint = e.w.fingerprint(scope)
	dropped := map[*node]bool{}
	for n := range e.all() {
		u := e.url(n.address)
		if _, place, _ := e.placer.Place(u); place != n.place {
			n.place, n.dirty = place, true
		}
		if n.place != site.Inside {
			e.empty(n)
			n.mark(startMark|listedMark, false)
			continue
		}
		if moved {
			e.refile(n)
		}
		// Where links are followed across the whole scope, a dropped line excludes nothing; it takes a start away.
		if folder, listed := was.StartFolder(u); listed {
			if now, _ := e.placer.StartFolder(u); len(now) < len(folder) {
				dropped[n] = true
				n.mark(startMark|listedMark, false)
			}
		}
	}
	if e.Signed != nil {
		e.emptyBorrowers()
	}
	e.Linkage = 0
	e.settle(&judgement{dropped: dropped})
}

// refile puts a node's entries again, under the site's new address.
func (e *editor) refile(n *node) {
	put := func(id entry, v *version) {
		if id == 0 || e.w.failed() {
			return
		}
		text, err := e.w.index.Text(id)
		if e.w.note(err); err == nil {
			record := v.fetched()
			e.w.note(e.w.index.Put(index.Document{
				ID: id, Site: e.id, URL: e.url(n.address), Type: record.Type, Modified: record.Modified, Flags: record.Flags & shownFlags, Text: text,
			}))
		}
	}
	for v := range n.versions {
		put(v.entry, v)
	}
	put(n.made, e.source(n).current())
}
