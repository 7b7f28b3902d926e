package peer

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/site"
)

// ErrMismatch is the class of error for pages that are not what their origin signed.
var ErrMismatch = errors.New("it does not match its origin's digest")

// Change sets one line of a manifest.
type Change struct {
	Address catalog.Address
	catalog.Line
	// Recipe makes the entry, unless the line is withheld or zero.
	Recipe []byte
}

// The stored kinds of change.
const (
	deleted = iota
	present
	withheld
)

func (c Change) kind() int {
	switch {
	case c.Line == catalog.Line{}:
		return deleted
	case c.Withheld:
		return withheld
	}
	return present
}

// HasEntry reports whether the change brings an entry.
func (c Change) HasEntry() bool { return c.kind() == present }

// appendLine adds the address, the kind and, unless that is deleted, the hash.
func (c Change) appendLine(b []byte) []byte {
	if b = codec.AppendUint(codec.AppendString(b, c.Address), c.kind()); c.kind() == deleted {
		return b
	}
	return append(b, c.Hash[:]...)
}

// decodeChange reads a line, and takes what follows for the recipe.
func decodeChange(data []byte) (c Change, err error) {
	d := codec.NewDecoder(data)
	c.Address = catalog.Address(d.Text())
	kind := d.UpTo(withheld)
	if c.Withheld = kind == withheld; kind != deleted {
		copy(c.Hash[:], d.Fixed(len(c.Hash)))
	}
	if c.Recipe = d.Fixed(d.Len()); kind != deleted && c.Hash == (catalog.Hash{}) {
		d.Fail()
	}
	return c, d.Err()
}

// plausible reports whether an address is that of an http or https URL, in the one form that the site has for it.
func plausible(a catalog.Address, root site.URL) bool {
	u := a.URL(root)
	return (u.Scheme() == "http" || u.Scheme() == "https") && u.Host() != "" && u.Target() != "" && len(u) <= 2*site.MaxURLLength &&
		!strings.ContainsFunc(string(u), func(r rune) bool { return r <= ' ' || r >= 0x7f }) && catalog.AddressOf(u, root) == a
}

// CheckAddress refuses an entry's address unless it lies within the site, also as a browser reads it.
func CheckAddress(a catalog.Address, bounds site.Bounds) error {
	u := a.URL(bounds.Root)
	_, inside := bounds.Spell(u)
	if read, err := site.Parse(string(u)); inside && read != u {
		_, inside = bounds.Spell(read)
		inside = err == nil && inside
	}
	if !inside || !plausible(a, bounds.Root) {
		return fmt.Errorf("%w: %.200q lies outside the site", ErrMismatch, u)
	}
	return nil
}

// decodeEntry reads an entry's bytes, and refuses what no crawl could have stored.
func decodeEntry(a catalog.Address, data []byte, root site.URL) (*catalog.Entry, error) {
	e, d := &catalog.Entry{Address: a}, codec.NewDecoder(data)
	e.Decode(d)
	t := &e.Text
	sound := d.Err() == nil && (e.Target == "" || plausible(e.Target, root))
	for _, text := range [...]string{string(e.Type), t.Title, t.Description, t.Keywords, string(t.Language), t.Body} {
		sound = sound && utf8.ValidString(text)
	}
	for _, l := range e.Links {
		sound = sound && plausible(l.Target, root) && utf8.ValidString(l.Text)
	}
	if !sound {
		return nil, fmt.Errorf("%w: %s is malformed", ErrMismatch, a.URL(root))
	}
	return e, nil
}
