package catalog

// A site's receipt is: a tag that changes whenever the site is saved; the last
// crawl that was closed; the origin's revision, or nothing; and with a
// revision, the two Sums of the manifest that the site really holds.

import (
	"math/rand/v2"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Receipt tells, without a look at its pages, whether a site may have changed and what a peer has sent of it.
type Receipt struct {
	Tag    uint64 // 0 for a site that the catalog lacks
	Closed uint32 // updates of crawls up to this one are dropped
	// Revision is the last that was received, or none. The site holds all of it only if the digests agree.
	Revision origin.Revision
	Sums     Sums
}

// Receipt reads a site's receipt.
func (s *Snapshot) Receipt(id site.ID) (r Receipt, err error) {
	data, err := get(s.db, partKey(id, receiptPart))
	if data == nil {
		return r, err
	}
	d := codec.NewDecoder(data)
	r.Tag, r.Closed = d.Uint(), uint32(d.Uint())
	if signed := d.Bytes(); len(signed) > 0 {
		copy(r.Sums.Digest[:], d.Fixed(len(r.Sums.Digest)))
		copy(r.Sums.Withheld[:], d.Fixed(len(r.Sums.Withheld)))
		if r.Revision, err = origin.ParseRevision(signed); err != nil {
			return r, err
		}
	}
	return r, d.Err()
}

func (e *editor) saveReceipt() {
	b := codec.AppendString(codec.AppendUint(codec.AppendUint(nil, rand.Uint64()|1), e.Closed), e.Signed)
	if e.Signed != nil {
		sums := e.givenManifest().Sums()
		b = append(append(b, sums.Digest[:]...), sums.Withheld[:]...)
	}
	e.w.set(partKey(e.id, receiptPart), b)
}

func (g *graph) givenManifest() Manifest {
	m := Manifest{}
	for n := range g.all() {
		m.Set(Address(n.address), Line{Hash(n.given), n.given != digest{} && !n.latest.answered()})
	}
	return m
}

// welcome starts a part of a peer's revision. The first takes the place of all that was crawled here.
func (e *editor) welcome(header spool.Header) {
	if e.Signed == nil {
		for n := range e.all() {
			e.empty(n)
			n.mark(startMark|listedMark, false)
		}
		e.Hold, e.Soft = nil, softAnswers{}
	}
	e.Signed = header.Signed
	e.touch()
}

// receive stores an entry as it is given. Of one that is not this site's to keep, only the hash stays.
func (e *editor) receive(r *run, record *page.Record, text *page.Text) {
	n := e.node(e.address(record.URL))
	n.change(func(r *rare) { r.given = digest(LineOf(record).Hash) })
	if n.place == site.Inside && record.Outcome != page.Gone && record.Outcome != page.Skipped && !e.borrowsUnkept(record) {
		e.take(r, 0, record, text)
	} else {
		e.empty(n)
	}
}

// takeOver makes a received site's pages its own, with all the protection that crawled ones have.
func (e *editor) takeOver() {
	for n := range e.all() {
		n.change(func(r *rare) { r.given = digest{} })
		n.mark(establishedMark, n.shown != 0)
		n.mark(countedMark, n.finding.cause.indexed())
	}
	e.Signed = nil
}

// survey finds every node's state: as a peer gave it, or else from what was fetched.
func (e *editor) survey(j *judgement) *survey {
	if e.Signed == nil {
		s := e.reach(e.starts(), e.lostIfUnreached(j))
		s.derive()
		return s
	}
	s := newSurvey(e.graph)
	for n := range e.all() {
		if n.given != (digest{}) {
			s.depth[n.number] = strayDepth
		}
		s.found[n.number] = s.givenFinding(n)
	}
	return s
}

func (s *survey) givenFinding(n *node) finding {
	if n.given == (digest{}) {
		return finding{cause: offSite}
	}
	f, original := s.ownFinding(n), s.find(n.latest.target)
	switch {
	case f.cause == offSite:
		f.cause = takenOver
	case f.cause == notYetFetched:
		f.cause = withheld
	case original == nil || n.latest.redirects():
	case f.cause != ownText:
		f = finding{namesCanonical, original.address}
	case original.latest.answered(): // else the duplicate stands in for its withheld original
		f = finding{sameText, original.address}
	}
	return f
}
