package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/spool"
)

// grace is how long a page is kept while it does not answer.
const grace = 30 * 24 * time.Hour

// ErrInput marks an error of Apply that lies with the file, not the catalog.
var ErrInput = errors.New("cannot read it")

// Apply merges one part of a crawl, and tells how far that crawl has come. It
// gives nil for a part that is a replay, is superseded, or is of a site that was removed or has changed hands.
func (w *Writer) Apply(in *spool.UpdateReader) (*spool.Progress, error) {
	header := in.Header
	host := w.host(header.Site)
	received := header.Mode == spool.Received
	if host == nil || received != (host.Source != "") {
		return nil, nil
	}
	if w.sites[host.ID] == nil {
		w.admit(host)
	}
	e, err := w.editor(host.ID)
	if err != nil {
		return nil, err
	}
	if e.applied(header) {
		if last := max(e.Closed, e.Whole); last > host.Crawl {
			w.owe(e.id, func(d *Debt) { d.Crawl = last })
		}
		return nil, w.err
	}
	e.touched = true
	r := e.begin(header)
	if received {
		e.welcome(header)
	}
	progress := &spool.Progress{Site: e.id, Crawl: header.Crawl, Stage: spool.Updating, Started: r.Started}
	for !w.failed() {
		record, text, err := in.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInput, err)
		}
		if received {
			e.receive(r, record, text)
			r.Pages, progress.LastPage = r.Pages+1, record.URL
		} else if record.Flags&page.Probe != 0 {
			e.probe(r, record, text)
		} else if e.take(r, header.Reading, record, text) {
			r.Pages, progress.LastPage = r.Pages+1, record.URL
		}
		w.spill()
	}
	progress.Pages, progress.Words = r.Pages, r.Words
	if in.End != nil && w.err == nil {
		e.end(r, header, *in.End)
		progress.Done, progress.Problem = true, cmp.Or(in.End.Failure, in.End.Cut)
	}
	progress.Root = e.Scope.Site.Root
	return progress, w.err
}

// take stores what a crawl learnt of one URL, and reports whether it was of use.
func (e *editor) take(r *run, reading uint64, record *page.Record, text *page.Text) bool {
	n := e.inside(record.URL)
	if n == nil {
		return false
	}
	if n.crawl > r.Crawl {
		return false
	}
	e.visit(n, r.Crawl, max(record.At.Unix(), 0))
	if record.Outcome == page.Failed {
		e.fail(n, record.At, cmp.Or(record.Reason, fmt.Sprintf("%d %s", record.Status, http.StatusText(int(record.Status)))))
		return true
	}
	if n.failing != 0 {
		n.recover()
		e.touch()
	}
	if record.Status == http.StatusNotFound {
		r.Real404, e.Probed = true, record.At
	}
	if record.Outcome == page.Unchanged {
		e.confirm(r, n, record)
	} else if e.replace(n, e.newVersion(record, text, reading), record, text) {
		r.Words += int64(strings.Count(text.Body, " ") + strings.Count(text.Body, "\n") + 1)
	}
	return true
}

// fail notes that a URL did not answer. What it last gave stands, until the grace is over.
func (e *editor) fail(n *node, at time.Time, reason string) {
	now := max(at.Unix(), 1)
	if n.failing == 0 || n.failing > now { // the latter: the clock was set back
		n.change(func(r *rare) { r.failing = now })
		e.touch()
	}
	n.change(func(r *rare) { r.failure = reason })
	switch {
	case time.Duration(now-n.failing)*time.Second >= grace:
		record := &page.Record{Outcome: page.Failed, At: at}
		e.replace(n, e.newVersion(record, nil, 0), record, nil)
	case !n.latest.answered() && n.prior == nil && n.latest.outcome != page.Listing:
		n.latest, n.dirty = version{}, true
	}
}

func (n *node) recover() { n.change(func(r *rare) { r.failing, r.failure = 0, "" }) }

// confirm handles word that a page is as it was.
func (e *editor) confirm(r *run, n *node, record *page.Record) {
	holds := func(v *version) bool {
		return (v.outcome == page.Fetched || v.outcome == page.File) && v.fetched().Validators.Hash == record.Validators.Hash
	}
	if n.prior != nil && !holds(&n.latest) && holds(n.prior) {
		e.revert(n)
	}
	stored := n.latest.fetched()
	validators := page.Validators{
		ETag: cmp.Or(record.Validators.ETag, stored.Validators.ETag), Hash: stored.Validators.Hash,
		LastModified: cmp.Or(record.Validators.LastModified, stored.Validators.LastModified),
	}
	if n.latest.outcome != page.Fetched && n.latest.outcome != page.File || stored.Validators.Hash != record.Validators.Hash {
		// We lack that content, and so its links: the crawl cannot tell what is unreachable.
		validators, r.Gap = page.Validators{}, true
	}
	if validators != stored.Validators {
		stored.Validators = validators
		n.latest.record, n.dirty = string(stored.Append(nil)), true
	}
}

func (e *editor) newVersion(record *page.Record, text *page.Text, reading uint64) version {
	v := version{outcome: record.Outcome, flags: record.Flags, status: record.Status, reading: reading}
	if record.Target != "" && v.answered() {
		v.target = e.address(record.Target)
	}
	bare := *record
	bare.URL, bare.Target = "", ""
	e.buffer = bare.Append(e.buffer[:0])
	v.record = string(e.buffer)
	if record.Outcome == page.Fetched && !text.Empty() && v.flags&(page.NoIndex|page.ScriptShell) == 0 {
		e.buffer = text.Append(e.buffer[:0])
		v.text, v.likeness = digestOf(e.buffer), likenessOf(record.URL, text)
	}
	if len(record.Links) > 0 && v.answered() {
		e.buffer = e.buffer[:0]
		for _, l := range record.Links {
			e.buffer = spellLink(e.buffer, e.address(l.URL), l.Text, l.Flags)
		}
		v.links = digestOf(e.buffer)
	}
	return v
}

// explicit reports whether the version is the owner's word that the page must go, which applies at once.
func (v *version) explicit() bool {
	return v.outcome == page.Disallowed || v.outcome == page.Gone || v.status == http.StatusUnauthorized || v.flags&page.NoIndex != 0
}

func relabelled(was, now *page.Record) bool {
	return was.Type != now.Type || !was.Modified.Equal(now.Modified)
}

// replace makes v a node's latest version, and reports whether its text had to be indexed.
func (e *editor) replace(n *node, v version, record *page.Record, text *page.Text) (indexed bool) {
	old := n.latest
	same := v.outcome == old.outcome && v.flags&^shownFlags == old.flags&^shownFlags && v.text == old.text && v.target == old.target
	if !same || v.links != old.links || v.status != old.status || v.flags != old.flags || relabelled(old.fetched(), record) {
		e.touch()
	}
	switch {
	case v.explicit() || e.site.Received:
		e.unprotect(n)
	case !same && n.prior == nil && (n.has(establishedMark) || n.relays() || v.redirects() && old.answered()):
		n.change(func(r *rare) { r.prior = new(old) })
	}
	if v.target != "" {
		v.target = e.node(v.target).address
	}
	shared := false
	for has := range n.versions {
		if has.entry != 0 && has.text == v.text && has.fetched().Type == record.Type {
			v.entry = has.entry
		}
		if has.hasLinks() && has.links == v.links {
			v.slot, shared = has.slot, true
		}
	}
	if v.hasLinks() && !shared {
		if n.prior != nil {
			v.slot = 1 - n.prior.slot
		}
		e.storeLinks(n, &v, record.Links)
	}
	if indexed = v.entry == 0 && v.text != (digest{}); indexed {
		v.entry = e.put(n, record, text)
		e.touch()
	} else if v.entry != 0 {
		e.w.note(e.w.index.Relabel(v.entry, record.Modified, record.Flags&shownFlags))
	}
	n.latest = v
	e.retire(n, &old)
	return indexed
}
