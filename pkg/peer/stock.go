package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Stock tells what this server holds of peers' sites: the catalog, and on top
// of it the files that still wait in the spool. It is safe for concurrent use.
type Stock struct {
	spool   spool.Spool
	catalog *catalog.Watcher
	kinds   []spool.Kind

	mu      sync.Mutex
	waiting map[site.ID][]spool.Name // in the order in which they apply
}

// OpenStock lists the waiting files of some kinds, given in the order that a revision passes through them.
func OpenStock(ctx context.Context, h *home.Home, s spool.Spool, kinds ...spool.Kind) (*Stock, error) {
	stock := &Stock{spool: s, catalog: catalog.Watch(h), kinds: kinds}
	return stock, stock.list(ctx)
}

// Close lets go of the catalog.
func (s *Stock) Close() { s.catalog.Close() }

// list follows a revision's way, so that one which moves on meanwhile is seen twice rather than not at all.
func (s *Stock) list(ctx context.Context) error {
	waiting := map[site.ID][]spool.Name{}
	for _, kind := range s.kinds {
		names, err := s.spool.List(ctx, kind)
		if err != nil {
			return err
		}
		for id, files := range bySite(names) {
			waiting[id] = append(files, waiting[id]...)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = waiting
	return nil
}

// bySite groups files, and keeps their order.
func bySite(names []spool.Name) map[site.ID][]spool.Name {
	grouped := map[site.ID][]spool.Name{}
	for _, name := range names {
		grouped[name.Site] = append(grouped[name.Site], name)
	}
	return grouped
}

// lastPartials gives the header of each site's last partial file that can be read.
func (s *Stock) lastPartials(ctx context.Context) map[site.ID]PartialHeader {
	headers := map[site.ID]PartialHeader{}
	for id, names := range s.waiting {
		if last := names[len(names)-1]; last.Kind == spool.PartialUpdate {
			if header, err := ReadPartialHeader(ctx, s.spool, last.Stamp); err == nil {
				headers[id] = header
			}
		}
	}
	return headers
}

// Holding is what is held of one site.
type Holding struct {
	Revision origin.Revision // none if nothing has come
	Manifest catalog.Manifest
	Release  func()

	edition *catalog.Edition
	// unsettled are the entries that waiting files change, so that no recipe can count on the catalog's.
	unsettled map[catalog.Address]bool
	renewed   bool // all of them are
}

// layer is a waiting file without its text.
type layer struct {
	name     spool.Name
	revision origin.Revision
	whole    bool
	lines    map[catalog.Address]catalog.Line
}

// Holding reads the waiting files before the catalog, for the same reason that list has.
func (s *Stock) Holding(ctx context.Context, id site.ID) (*Holding, error) {
	layers, err := s.layers(ctx, id)
	for errors.Is(err, spool.ErrGone) {
		if err = s.list(ctx); err == nil {
			layers, err = s.layers(ctx, id)
		}
	}
	if err != nil {
		return nil, err
	}
	h := &Holding{Manifest: catalog.Manifest{}, Release: func() {}, unsettled: map[catalog.Address]bool{}}
	closed, err := h.read(s.catalog, id)
	if err != nil {
		h.Release()
		return nil, err
	}
	for _, l := range layers {
		if l.name.Kind == spool.Update && l.name.Crawl <= closed {
			continue
		}
		if h.Revision = l.revision; l.whole {
			h.Manifest, h.renewed = catalog.Manifest{}, true
		}
		for a, line := range l.lines {
			h.Manifest.Set(a, line)
			h.unsettled[a] = true
		}
	}
	return h, nil
}

func (h *Holding) read(watcher *catalog.Watcher, id site.ID) (closed uint32, err error) {
	snapshot, release, err := watcher.Acquire()
	if errors.Is(err, catalog.ErrEmpty) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	h.Release = release
	receipt, err := snapshot.Receipt(id)
	if h.Revision = receipt.Revision; err == nil && h.Revision.Number > 0 {
		if h.edition, err = snapshot.Edition(id); err == nil {
			h.Manifest = maps.Clone(h.edition.Manifest)
		}
	}
	return receipt.Closed, err
}

func (s *Stock) layers(ctx context.Context, id site.ID) (layers []layer, err error) {
	s.mu.Lock()
	names := s.waiting[id]
	s.mu.Unlock()
	for _, name := range names {
		l := layer{name: name, lines: map[catalog.Address]catalog.Line{}}
		if name.Kind == spool.PartialUpdate {
			err = l.readPartial(ctx, s.spool)
		} else if err = l.readUpdate(ctx, s.spool); err != nil && s.isGone(ctx, name) {
			continue // it is in the catalog by now
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if l.revision.Number > 0 {
			layers = append(layers, l)
		}
	}
	return layers, nil
}

func (s *Stock) isGone(ctx context.Context, name spool.Name) bool {
	file, err := s.spool.Open(ctx, name)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, spool.ErrGone)
}

func (l *layer) readPartial(ctx context.Context, s spool.Spool) error {
	p, err := OpenPartial(ctx, s, l.name.Stamp)
	if err != nil {
		return err
	}
	defer p.Close()
	l.revision, l.whole = p.Header.Revision, p.Header.Whole
	for c, err := range p.Changes {
		if err != nil {
			return err
		}
		l.lines[c.Address] = c.Line
	}
	return nil
}

func (l *layer) readUpdate(ctx context.Context, s spool.Spool) error {
	in, err := spool.OpenUpdate(ctx, s, l.name.Stamp)
	if err != nil {
		return err
	}
	defer in.Close()
	if in.Header.Mode != spool.Received {
		return nil
	}
	if l.revision, err = origin.ParseRevision(in.Header.Signed); err != nil {
		return err
	}
	for {
		record, _, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		l.lines[catalog.AddressOf(record.URL, l.revision.Root)] = catalog.LineOf(record)
	}
}

// pieces cuts the catalog's entry at an address; it gives none if the catalog lacks it.
func (h *Holding) pieces(a catalog.Address) (pieces, error) {
	if h.edition == nil {
		return nil, nil
	}
	entry, err := h.edition.Entry(a)
	if errors.Is(err, catalog.ErrNoText) {
		return nil, nil
	}
	return cut(entry), err
}

// Rebuild follows a recipe for the entry at an address of the site at root.
func (h *Holding) Rebuild(a catalog.Address, recipe []byte, root site.URL) (*catalog.Entry, error) {
	var readErr error
	data, err := cook(recipe, func() (held pieces, _ error) {
		held, readErr = h.pieces(a)
		return held, readErr
	})
	if readErr != nil && !errors.Is(readErr, codec.ErrCorrupt) {
		return nil, readErr // this machine's fault, and not the file's
	} else if err != nil {
		return nil, fmt.Errorf("%w: %s cannot be rebuilt from what is held: %s", ErrMismatch, a.URL(root), err.Error())
	}
	return decodeEntry(a, data, root)
}
