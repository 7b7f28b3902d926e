package peer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
)

// conversation answers one peer's requests, all from one snapshot.
type conversation struct {
	*Server
	wire
	peer    *hostdb.Peer
	shelf   *shelf
	release func()
	list    set

	// The site in hand.
	open      uint64
	edition   *catalog.Edition
	pages     set
	addresses map[uint64]catalog.Address
}

func (s *Server) converse(ctx context.Context, p *hostdb.Peer, conn io.ReadWriter, renew func()) error {
	out, err := zstd.NewWriter(conn, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return err
	}
	return s.answerAll(ctx, p, wire{in: bufio.NewReader(conn), out: out, renew: renew, largest: maxRequest})
}

func (s *Server) answerAll(ctx context.Context, p *hostdb.Peer, w wire) error {
	c := &conversation{Server: s, peer: p, release: func() {}, wire: w}
	defer func() { c.release() }()
	for {
		request, err := c.receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := c.answer(ctx, codec.NewDecoder(request)); errors.Is(err, errProtocol) {
			return err
		} else if err != nil && c.err == nil {
			// The cause may name files and other sites, so it stays here.
			s.problem(fmt.Errorf("cannot answer %s: %w", p.Name, err))
			c.send(append([]byte{refused}, "it cannot read what was asked for; its log says why"...))
		}
	}
}

// restock reads the settings too, so that what they make private or unshare takes effect at once.
func (c *conversation) restock(ctx context.Context) error {
	c.stocking.Lock()
	defer c.stocking.Unlock()
	c.release()
	c.shelf, c.open, c.release = nil, 0, func() {}
	h, err := home.Open(c.home.Dir)
	if err != nil {
		return err
	}
	h.Disk = c.home.Disk
	fresh := &shelf{key: c.key}
	if fresh.shared, err = h.Settings.Groups.Select(c.peer.Share...); err != nil {
		return err
	}
	if snapshot, release, err := c.catalog.Acquire(); err == nil {
		fresh.snapshot, c.release = snapshot, release
	} else if !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	if err := fresh.stock(ctx, h, c.problem); err != nil {
		return err
	}
	c.shelf, c.list = fresh, newSet(fresh.offers, (*offer).sum)
	return nil
}

func (c *conversation) answer(ctx context.Context, d *codec.Decoder) error {
	kind, key := d.Uint(), readKey(d)
	if c.shelf == nil {
		if err := c.restock(ctx); err != nil {
			return err
		}
	}
	if key != 0 {
		if err := c.take(key); err != nil {
			return err
		}
	}
	var err error
	last := []byte{answered}
	switch {
	case kind == compareRequest && key == 0:
		last = c.list.describe(last, d)
	case kind == compareRequest:
		last = c.pages.describe(last, d)
	case kind == offersRequest && key == 0:
		for d.Len() > 0 {
			if o := c.shelf.offers[readKey(d)]; o != nil {
				c.send(o.append([]byte{answered}))
			}
		}
	case kind == pagesRequest && key != 0:
		err = c.sendPages(c.wanted(d))
	case kind == wholeRequest && key != 0:
		wants := make([]want, 0, len(c.edition.Manifest))
		for a := range c.edition.Manifest {
			wants = append(wants, want{address: a})
		}
		err = c.sendPages(wants)
	case kind == remindRequest && key == 0:
		err = c.remind(ctx, d)
	default:
		d.Fail()
	}
	if err = cmp.Or(err, finish(d)); err == nil {
		c.send(last)
	}
	return err
}

// take opens the site of an offer that this peer was made.
func (c *conversation) take(key uint64) (err error) {
	o := c.shelf.offers[key]
	if o == nil || o.waiting || o.revision.Removed {
		return violation("it asks for a site that it was not offered")
	} else if key == c.open {
		return nil
	}
	c.open = 0
	if c.edition, err = c.shelf.snapshot.Edition(o.site); err == nil {
		c.pages, c.addresses = pageSet(c.edition.Manifest)
		c.open = key
	}
	return err
}

// want is an entry to send, with the hashes of the pieces that the peer has of it.
type want struct {
	address catalog.Address
	hashes  []byte
}

func (c *conversation) wanted(d *codec.Decoder) (wants []want) {
	for d.Len() > 0 {
		address, known := c.addresses[readKey(d)]
		if hashes := d.Bytes(); known {
			wants = append(wants, want{address, hashes})
		}
	}
	return wants
}

// sendPages goes by address, since neighbours compress best together.
func (c *conversation) sendPages(wants []want) error {
	slices.SortFunc(wants, func(a, b want) int { return cmp.Compare(a.address, b.address) })
	var b []byte
	for _, w := range wants {
		b = codec.AppendString(append(b[:0], answered), w.address)
		if line := c.edition.Manifest[w.address]; line.Withheld {
			b = append(append(b, withheld), line.Hash[:]...)
		} else {
			entry, err := c.edition.Entry(w.address)
			if err != nil {
				return err
			}
			b = appendRecipe(append(b, present), entry, w.hashes)
		}
		if len(b) > maxAnswer {
			return fmt.Errorf("%s is too large to send; exclude it", w.address)
		}
		if c.send(b); c.err != nil {
			break
		}
	}
	return c.err
}

// remind takes note of later revisions of the sites that this peer was offered.
func (c *conversation) remind(ctx context.Context, d *codec.Decoder) error {
	var later []origin.Revision
	for d.Len() > 0 {
		r, err := origin.ParseRevision(d.Bytes())
		if err != nil {
			d.Fail()
		} else if c.shelf.shared.Holds(r.Root) && r.Verify() == nil {
			later = append(later, r)
		}
	}
	c.shelf = nil
	return hostdb.With(ctx, c.home, func(db *hostdb.Hosts) error {
		lineages, err := db.Lineages()
		for i := 0; i < len(later) && err == nil; i++ {
			err = remember(db, lineages, c.key.ID, later[i])
		}
		return err
	})
}
