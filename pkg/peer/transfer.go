package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const (
	maxEntries = 5_000_000
	// maxAddressBytes bounds the memory that one site's manifest can take.
	maxAddressBytes = 512 << 20
)

// transfer brings one site up to an offer.
type transfer struct {
	job
	client  *client
	held    *Holding
	placer  *site.Placer
	journal *journal

	start, manifest catalog.Manifest // as held, and with what has come
	addressBytes    int
}

func newTransfer(c *client, j job, held *Holding) *transfer {
	t := &transfer{job: j, client: c, held: held, placer: j.scope.Placer(), start: held.Manifest}
	if t.whole = t.whole || held.Revision.Number == 0; t.whole {
		t.start = catalog.Manifest{}
	}
	t.manifest = maps.Clone(t.start)
	return t
}

// needless reports whether files that wait in the spool hold the whole offer.
func (t *transfer) needless() bool {
	return !t.whole && t.held.Revision == t.revision && t.start.Sums() == catalog.Sums{Digest: t.revision.Digest, Withheld: t.withheld}
}

func (t *transfer) keeps(a catalog.Address) bool {
	_, place, _ := t.placer.Place(a.URL(t.revision.Root))
	return place == site.Inside
}

// differences gives the keys of the entries to fetch, with their addresses where we know them, and the entries to delete.
func (t *transfer) differences() (wanted []uint64, addresses map[uint64]catalog.Address, gone []catalog.Address, err error) {
	ours, addresses := pageSet(t.manifest)
	diff, err := t.client.compare(t.key(), ours, maxEntries)
	for _, theirs := range diff.changed {
		if a, known := addresses[theirs.key]; !known || sumOf(t.manifest[a]) != theirs.sum|withheldBit || t.keeps(a) {
			wanted = append(wanted, theirs.key)
		}
	}
	for _, key := range diff.gone {
		gone = append(gone, addresses[key])
	}
	return wanted, addresses, gone, err
}

// run fetches into the journal at path, and checks the result against the origin's digest.
func (t *transfer) run(d disk.Disk, path string) (err error) {
	header := journalHeader{Root: t.revision.Root}
	if !t.whole {
		header.From = t.held.Revision
	}
	if t.journal, err = openJournal(d, path, header, func(c Change) { t.manifest.Set(c.Address, c.Line) }); err != nil {
		return err
	}
	if err = errors.Join(t.fetch(), t.journal.close()); err == nil && t.manifest.Sums().Digest != t.revision.Digest {
		err = ErrMismatch
	}
	if errors.Is(err, ErrMismatch) {
		return errors.Join(err, t.journal.remove())
	}
	return err
}

func (t *transfer) fetch() error {
	if len(t.manifest) == 0 {
		return t.client.each(request(wholeRequest, t.key()), t.receive)
	}
	wanted, addresses, gone, err := t.differences()
	for _, a := range gone {
		delete(t.manifest, a)
	}
	for err == nil && len(wanted) > 0 {
		b := request(pagesRequest, t.key())
		for ; len(wanted) > 0 && len(b) < batchBytes; wanted = wanted[1:] {
			var base pieces
			if a, known := addresses[wanted[0]]; known && !t.whole && !t.held.renewed && !t.held.unsettled[a] {
				base, _ = t.held.pieces(a) // an entry that cannot be read comes whole
			}
			b = codec.AppendString(appendKey(b, wanted[0]), base.hashes())
		}
		err = t.client.each(b, t.receive)
	}
	return err
}

// receive checks one entry, and keeps only the hash of one that is blocked here.
func (t *transfer) receive(message []byte) error {
	d := codec.NewDecoder(message)
	c := Change{Address: catalog.Address(d.Text())}
	if c.Withheld = d.UpTo(withheld) == withheld; c.Withheld {
		copy(c.Hash[:], d.Fixed(len(c.Hash)))
	} else {
		c.Recipe = d.Fixed(d.Len())
	}
	if err := cmp.Or(finish(d), CheckAddress(c.Address, t.revision.Bounds())); err != nil {
		return err
	}
	if !c.Withheld {
		entry, err := t.held.Rebuild(c.Address, c.Recipe, t.revision.Root)
		if err != nil {
			return err
		}
		if c.Hash = entry.Hash(); !t.keeps(c.Address) || !entry.BorrowsOnly(t.keeps) {
			c.Withheld, c.Recipe = true, nil
		}
	}
	if t.addressBytes += len(c.Address); len(t.manifest) >= maxEntries || t.addressBytes > maxAddressBytes {
		return violation("the site has more than %d URLs, or %d MB of them", maxEntries, maxAddressBytes>>20)
	} else if c.Hash == (catalog.Hash{}) {
		return fmt.Errorf("%w: a withheld page has no hash", ErrMismatch)
	}
	t.manifest.Set(c.Address, c.Line)
	t.journal.add(c)
	return nil
}

// outcome counts what has changed.
func (t *transfer) outcome() Outcome {
	o := Outcome{URL: t.revision.Root, Action: Changed, Revision: t.revision.Number}
	if t.held.Revision.Number == 0 {
		o.Action = Added
	}
	for a, line := range t.manifest {
		if t.start[a] != line {
			o.Pages++
		}
	}
	for a := range t.held.Manifest {
		if _, stays := t.manifest[a]; !stays {
			o.Deleted++
		}
	}
	return o
}

// publish turns the journal into partial files: its last word on each changed entry, then the deletions.
func (t *transfer) publish(ctx context.Context, s spool.Spool) error {
	header := PartialHeader{t.stamp, t.client.peer.Name, t.route, t.revision, t.whole}
	err := writePartial(ctx, s, header, func(yield func(Change, error) bool) {
		written := maps.Clone(t.start)
		for c, err := range t.journal.changes {
			if err == nil && (c.Line != t.manifest[c.Address] || c.Line == written[c.Address]) {
				continue
			}
			if written[c.Address] = c.Line; !yield(c, err) {
				return
			}
		}
		for _, a := range slices.Sorted(maps.Keys(t.start)) {
			if _, stays := t.manifest[a]; !stays && !yield(Change{Address: a}, nil) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return t.journal.remove()
}
