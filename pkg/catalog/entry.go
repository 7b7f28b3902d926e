package catalog

import (
	"math"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// Address is a URL as a site knows it: within the site's root the path and query, else the whole URL.
type Address string

// AddressOf gives a URL's address in the site at root.
func AddressOf(u, root site.URL) Address { return Address(addressOf(u, root)) }

// URL gives the URL that the address stands for in the site at root.
func (a Address) URL(root site.URL) site.URL { return address(a).url(root) }

// Entry is all that another server needs of one URL to find, rank and show pages as this one does.
type Entry struct {
	Address Address
	// Outcome is Fetched, File or one of the redirects. A Fetched entry without text is there for its links or its target.
	Outcome  page.Outcome
	Flags    page.Flags // only NoSnippet, Adult and NoIndex
	Type     page.Type
	Modified time.Time
	Target   Address // that links here count for: a redirect's, or the original of a duplicate
	Text     page.Text
	Links    []EntryLink
}

// EntryLink is a link of an Entry.
type EntryLink struct {
	Target Address
	Text   string
	Flags  page.LinkFlags
}

const (
	entryFlags = shownFlags | page.NoIndex
	// maxEntryLinks is above what a page can have; it bounds the memory that a peer's bytes can take.
	maxEntryLinks = 1 << 20
)

// AppendHead adds the entry's outcome, flags, type, time and target.
func (e *Entry) AppendHead(b []byte) []byte {
	b = codec.AppendString(codec.AppendUint(codec.AppendUint(b, e.Outcome), e.Flags), e.Type)
	return codec.AppendString(codec.AppendTime(b, e.Modified), e.Target)
}

// AppendLinks adds each link's target, text and a byte of flags.
func (e *Entry) AppendLinks(b []byte) []byte {
	for _, l := range e.Links {
		b = spellLink(b, address(l.Target), l.Text, l.Flags)
	}
	return b
}

// Decode reads the head, the text, and links to the input's end. It accepts only what a catalog can give back unchanged.
func (e *Entry) Decode(d *codec.Decoder) {
	e.Outcome, e.Flags = page.Outcome(d.UpTo(math.MaxUint8)), page.Flags(d.UpTo(math.MaxUint8))
	e.Type, e.Modified, e.Target = page.Type(d.Text()), d.Time(), Address(d.Text())
	e.Text.Decode(d)
	for e.Links = nil; d.Len() > 0; {
		if len(e.Links) == maxEntryLinks {
			d.Fail()
		}
		l := EntryLink{Target: Address(d.Text()), Text: d.Text()}
		if flags := d.Fixed(1); flags != nil {
			l.Flags = page.LinkFlags(flags[0])
		}
		e.Links = append(e.Links, l)
	}
	v, bare := version{outcome: e.Outcome}, e.Text.Empty() && len(e.Links) == 0
	if !v.answered() || e.Outcome != page.Fetched && !bare || v.redirects() && e.Target == "" || e.Target == e.Address && !v.redirects() ||
		e.Flags&^entryFlags != 0 || e.Flags&page.NoIndex != 0 && !e.Text.Empty() || e.Modified.Year() < 1 || e.Modified.Year() > 9999 {
		d.Fail()
	}
}

// Hash is the first half of the SHA-256 of the head and the digests of the text and of the links.
type Hash [16]byte

// Hash sums up all of the entry but its address.
func (e *Entry) Hash() Hash {
	var links digest
	if len(e.Links) > 0 {
		links = digestOf(e.AppendLinks(nil))
	}
	return e.hashWith(textDigest(&e.Text), links)
}

func textDigest(text *page.Text) digest {
	if text.Empty() {
		return digest{}
	}
	return digestOf(text.Append(nil))
}

func (e *Entry) hashWith(text, links digest) Hash {
	var room [128]byte
	return Hash(digestOf(append(append(e.AppendHead(room[:0]), text[:]...), links[:]...)))
}

// Record gives the entry as a Received update carries it, beside its Text.
func (e *Entry) Record(root site.URL, hash Hash) *page.Record {
	record := &page.Record{
		URL: e.Address.URL(root), Outcome: e.Outcome, Flags: e.Flags, Type: e.Type, Modified: e.Modified,
		Target: e.Target.URL(root), Validators: page.Validators{Hash: page.Hash(hash)}, Links: make([]page.Link, len(e.Links)),
	}
	for i, l := range e.Links {
		record.Links[i] = page.Link{URL: l.Target.URL(root), Text: l.Text, Flags: l.Flags}
	}
	return record
}
