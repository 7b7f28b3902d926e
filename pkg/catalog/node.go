package catalog

// A node's value is its fields in the order of their declaration, from place on
// but with its number first, and without tried and crawl. Its rare fields, a
// prior version and a 16-byte digest each stand behind a 1, or are a 0 for
// none. A version with no outcome is that 0 alone.

import (
	"crypto/sha256"
	"math"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// address is a URL as one site stores it: within the site's root just the path
// and query, so that twins are one and the site can move; else the whole URL.
type address string

// number names a URL within its site, from 1.
type number uint32

// entry is a page's id in the index, or 0 for none.
type entry = index.PageID

// digest is the first half of a SHA-256.
type digest [16]byte

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:16])
}

// version is one answer that a URL gave.
type version struct {
	outcome     page.Outcome
	flags       page.Flags
	slot        uint8 // under which its links are stored, 0 or 1
	status      uint16
	entry       entry // keeps its text
	reading     uint64
	likeness    likeness
	text, links digest
	target      address // of a redirect or rel=canonical
	record      string  // the page.Record without its URL and target

	out []edge // only while the site is being settled
}

// marks are what crawls have established about a node.
type marks uint8

const (
	startMark       marks = 1 << iota // a crawl began here
	listedMark                        // a sitemap names it
	establishedMark                   // it was searchable when a crawl last ended, so it goes only when one ends
	heldMark                          // it stays only because of a hold
	countedMark                       // established, and in the state indexed then
)

// node is all that is known of one URL, in the site or linked from it.
type node struct {
	address address
	dirty   bool
	place   site.Placement
	marks   marks
	number  number
	latest  version
	tried   int64  // when a crawl last came to it, in Unix seconds; see visits.go
	crawl   uint32 // which

	depth uint32 // 1 for a start; strayDepth; or 0 where nothing leads
	// shown is the entry that queries find: a version's, or made.
	shown      entry
	importance uint32 // see importanceOf
	finding    finding
	*rare
}

// rare is what few nodes have; the others share ordinary. Only node.change may write to it.
type rare struct {
	// failing is since when the URL has not answered, and failure how.
	failing int64
	failure string
	// prior is the version that was established, while a crawl or a hold may yet go back to it.
	prior   *version
	leaving finding // what is waiting for a crawl's end or a hold's, if anything
	// made holds text that is not the URL's own: a temporary redirect's, a frameset's, or none for a file.
	made     entry
	orphaned uint32 // the day, in Unix time, since which nothing has led here or been kept of it
	recipe   uint64 // a hash of what made was made from
	// inbound is a hash of the value of an outside URL's inbound key, or 0 if it has none.
	inbound uint64
	given   digest // the hash of a peer's entry; it outlasts a block
	aliases string // the addresses whose links count for this page, a line each
}

var ordinary rare

func (n *node) change(edit func(*rare)) {
	r := *n.rare
	if edit(&r); r != *n.rare {
		n.rare, n.dirty = share(r), true
	}
}

func share(r rare) *rare {
	if r == ordinary {
		return &ordinary
	}
	return new(r)
}

// strayDepth is that of a node that is kept, or linked from one that is, though no start or sitemap leads to it.
const strayDepth = 1 << 30

func (v *version) fetched() *page.Record {
	record := new(page.Record)
	if v.outcome != 0 {
		record.Decode(codec.NewDecoder([]byte(v.record)))
	}
	return record
}

// answered reports whether the URL gave something that can be found, or that leads on.
func (v *version) answered() bool {
	return v.outcome == page.Fetched || v.outcome == page.File || v.redirects()
}

func (v *version) hasLinks() bool { return v.links != digest{} }

func (v *version) redirects() bool {
	return v.outcome == page.MovedPermanently || v.outcome == page.MovedTemporarily
}

// current is the version that searchers see.
func (n *node) current() *version {
	if n.prior != nil && n.leaving.cause != 0 {
		return n.prior
	}
	return &n.latest
}

// versions gives the latest version and, if there is one, the prior.
func (n *node) versions(yield func(*version) bool) {
	if yield(&n.latest) && n.prior != nil {
		yield(n.prior)
	}
}

// uses reports whether an entry is still one of the node's.
func (n *node) uses(id entry) bool {
	return id == n.latest.entry || id == n.made || n.prior != nil && id == n.prior.entry
}

func (n *node) has(m marks) bool { return n.marks&m != 0 }

func (n *node) mark(m marks, set bool) {
	was := n.marks
	if n.marks &^= m; set {
		n.marks |= m
	}
	n.dirty = n.dirty || n.marks != was
}

func unixTime(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

func (n *node) append(b []byte) []byte {
	b = codec.AppendUint(codec.AppendUint(codec.AppendUint(b, n.number), n.place), n.marks)
	b = codec.AppendUint(codec.AppendUint(codec.AppendUint(n.latest.append(b), n.depth), n.shown), n.importance)
	if b = append(n.finding.append(b), bit(n.rare != &ordinary)); n.rare == &ordinary {
		return b
	}
	b = append(codec.AppendString(codec.AppendUint(b, uint64(n.failing)), n.failure), bit(n.prior != nil))
	if n.prior != nil {
		b = n.prior.append(b)
	}
	b = codec.AppendUint(codec.AppendUint(n.leaving.append(b), n.made), n.orphaned)
	b = codec.AppendUint(codec.AppendUint(b, n.recipe), n.inbound)
	return codec.AppendString(n.given.append(b), n.aliases)
}

func (n *node) decode(key, value []byte) error {
	d := codec.NewDecoder(value)
	n.address = address(key)
	n.number, n.place, n.marks = number(d.UpTo(maxNumber)), site.Placement(d.UpTo(int(site.Blocked))), marks(d.UpTo(math.MaxUint8))
	n.latest.decode(d)
	n.depth, n.shown, n.importance, n.finding = uint32(d.Uint()), entry(d.Uint()), uint32(d.Uint()), decodeFinding(d)
	var r rare
	if d.UpTo(1) == 1 {
		if r.failing, r.failure = int64(d.Uint()), d.Text(); d.UpTo(1) == 1 {
			r.prior = new(version)
			r.prior.decode(d)
		}
		r.leaving, r.made, r.orphaned, r.recipe, r.inbound = decodeFinding(d), entry(d.Uint()), uint32(d.Uint()), d.Uint(), d.Uint()
		r.given.decode(d)
		r.aliases = d.Text()
	}
	if n.rare = share(r); n.number == 0 || len(key) == 0 {
		d.Fail()
	}
	return d.Err()
}

func (f finding) append(b []byte) []byte {
	return codec.AppendString(codec.AppendUint(b, f.cause), f.other)
}

func decodeFinding(d *codec.Decoder) finding {
	return finding{cause(d.UpTo(len(causeStates) - 1)), address(d.Bytes())}
}

func (v *version) append(b []byte) []byte {
	if b = codec.AppendUint(b, v.outcome); v.outcome == 0 {
		return b
	}
	b = codec.AppendUint(codec.AppendUint(codec.AppendUint(b, v.flags), v.slot), v.status)
	b = codec.AppendUint(codec.AppendUint(b, v.entry), v.reading)
	b = codec.AppendUint(codec.AppendUint(b, v.likeness.exact), v.likeness.rough)
	return codec.AppendString(codec.AppendString(v.links.append(v.text.append(b)), v.target), v.record)
}

func (v *version) decode(d *codec.Decoder) {
	if v.outcome = page.Outcome(d.UpTo(int(page.Listing))); v.outcome == 0 {
		return
	}
	v.flags, v.slot, v.status = page.Flags(d.UpTo(math.MaxUint8)), uint8(d.UpTo(1)), uint16(d.UpTo(math.MaxUint16))
	v.entry, v.reading, v.likeness = entry(d.Uint()), d.Uint(), likeness{d.Uint(), d.Uint()}
	v.text.decode(d)
	v.links.decode(d)
	v.target, v.record = address(d.Bytes()), d.Text()
}

func (d digest) append(b []byte) []byte {
	if d == (digest{}) {
		return append(b, 0)
	}
	return append(append(b, 1), d[:]...)
}

func (d *digest) decode(from *codec.Decoder) {
	if from.UpTo(1) == 1 {
		copy(d[:], from.Fixed(len(d)))
	}
}
