package origin

// A revision, in package codec's form, is:
//
//	the format's version, 1
//	the origin's public key, 32 bytes
//	its number
//	the site's root; its start, as path and query; its excerpt setting
//	flags: 1 removed, 2 subdomains, 4 adult, 8 promoted, 16 narrowed
//	the digest of the site's manifest, 32 bytes
//	the Ed25519 signature, 64 bytes, of "webindex revision\n" and all of the above

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"math"

	"webindex/pkg/codec"
	"webindex/pkg/site"
)

const (
	formatVersion = 1
	signedPrefix  = "webindex revision\n"
)

// Digest sums up a site's URLs, text and links.
type Digest [32]byte

// Statement is what an origin says of one of its sites.
type Statement struct {
	Root    site.URL
	Start   string // path and query
	Excerpt site.ExcerptSource

	Removed, Subdomains, Adult, Promoted bool
	// Narrowed says that the origin leaves parts of the site out. Which ones is its own business.
	Narrowed bool

	Digest Digest
}

func (s *Statement) flags() []*bool {
	return []*bool{&s.Removed, &s.Subdomains, &s.Adult, &s.Promoted, &s.Narrowed}
}

// Bounds is the part of the web that the site claims.
func (s Statement) Bounds() site.Bounds { return site.Bounds{Root: s.Root, Subdomains: s.Subdomains} }

// Revision is a statement, numbered and signed. The zero value is none.
type Revision struct {
	Statement
	Origin ID
	Number uint64 // from 1

	public    [ed25519.PublicKeySize]byte
	signature [ed25519.SignatureSize]byte
}

// Sign makes a revision of a site that this server crawls.
func (k Key) Sign(s Statement, number uint64) Revision {
	r := Revision{Statement: s, Origin: k.ID, Number: number, public: [ed25519.PublicKeySize]byte(k.private()[ed25519.SeedSize:])}
	copy(r.signature[:], ed25519.Sign(k.private(), r.appendSigned([]byte(signedPrefix))))
	return r
}

// Verify checks the signature, and that the revision describes a site.
func (r Revision) Verify() error {
	if !ed25519.Verify(r.public[:], r.appendSigned([]byte(signedPrefix)), r.signature[:]) {
		return errors.New("its revision does not bear its origin's signature")
	}
	root, err := site.Parse(string(r.Root))
	if err != nil || root != r.Root || root.Parent() != root {
		return errors.New("its root is not a folder's address")
	}
	if r.Removed {
		return nil
	}
	if start, err := site.Parse(string(root.WithTarget(r.Start))); err != nil || start.Target() != r.Start || !start.Under(root) {
		return errors.New("its start lies outside it")
	}
	_, err = site.DefaultSettings().With(site.Overrides{"excerpt": {string(r.Excerpt)}})
	return err
}

// Outranks reports whether r keeps an offer of the same origin from being taken:
// it is later, or bears the same number and says something else.
func (r Revision) Outranks(offer Revision) bool {
	return r.Origin == offer.Origin && r.Number >= offer.Number && r != offer
}

func (r Revision) appendSigned(b []byte) []byte {
	b = codec.AppendUint(append(codec.AppendUint(b, formatVersion), r.public[:]...), r.Number)
	b = codec.AppendString(codec.AppendString(codec.AppendString(b, r.Root), r.Start), r.Excerpt)
	bits := 0
	for i, set := range r.flags() {
		if *set {
			bits |= 1 << i
		}
	}
	return append(codec.AppendUint(b, bits), r.Digest[:]...)
}

// Bytes gives the revision's binary form.
func (r Revision) Bytes() []byte { return append(r.appendSigned(nil), r.signature[:]...) }

// ParseRevision reads what Bytes wrote. It does not verify it.
func ParseRevision(data []byte) (r Revision, err error) {
	d := codec.NewDecoder(data)
	if err := codec.CheckVersion(d.Uint(), formatVersion); err != nil {
		return r, fmt.Errorf("a revision: %w", err)
	}
	copy(r.public[:], d.Fixed(len(r.public)))
	r.Origin, r.Number = IDOf(r.public[:]), uint64(d.UpTo(math.MaxInt))
	r.Root, r.Start, r.Excerpt = site.URL(d.Text()), d.Text(), site.ExcerptSource(d.Text())
	bits := d.UpTo(1<<len(r.flags()) - 1)
	for i, set := range r.flags() {
		*set = bits&(1<<i) != 0
	}
	copy(r.Digest[:], d.Fixed(len(r.Digest)))
	copy(r.signature[:], d.Fixed(len(r.signature)))
	if d.Len() > 0 || r.Number == 0 {
		d.Fail()
	}
	return r, d.Err()
}

// MarshalText writes the binary form in base64.
func (r Revision) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, r.Bytes()), nil
}

// UnmarshalText reads what MarshalText wrote.
func (r *Revision) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err == nil {
		*r, err = ParseRevision(data)
	}
	return err
}
