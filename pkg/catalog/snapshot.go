package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

// ErrEmpty means that nothing has been published yet.
var ErrEmpty = errors.New("the catalog is empty; add a site with: hostmanage add URL, then crawl it with: arcontrol")

const readerCache = 16 << 20

// Snapshot is one published state of the catalog. It never changes, and is safe for concurrent use.
// A site that it lacks has no pages, and is no error.
type Snapshot struct {
	disk      disk.Disk
	path      string
	db        *disk.Store
	index     *index.Reader
	lock      io.Closer
	head      head
	sites     []Site
	directory func() *site.Directory
}

// Open opens the current checkpoint, or fails with ErrEmpty. It never waits for the writer.
func Open(h *home.Home) (*Snapshot, error) {
	dir := folderOf(h)
	for tried := uint64(0); ; {
		generation, err := dir.published(h.Disk)
		if errors.Is(err, codec.ErrCorrupt) {
			return nil, fmt.Errorf("%w; run update to write it again", err)
		} else if err != nil {
			return nil, err
		} else if generation == 0 {
			return nil, ErrEmpty
		}
		s, err := dir.openCheckpoint(h.Disk, generation)
		if err == nil {
			return s, nil
		}
		// The writer may have moved the pointer, and pruned, since it was read.
		if err = disk.Classify(err); generation == tried && errors.Is(err, codec.ErrCorrupt) {
			return nil, fmt.Errorf("cannot open the catalog: %w; try update rebuild, else restore a backup", err)
		} else if generation == tried {
			return nil, fmt.Errorf("cannot open the catalog %s: %w", dir.checkpoint(generation), err)
		}
		tried = generation
	}
}

func (f folder) openCheckpoint(d disk.Disk, generation uint64) (_ *Snapshot, err error) {
	path := f.checkpoint(generation)
	s := &Snapshot{disk: d, path: path}
	if s.lock, err = d.TryFlock(path, disk.Shared); err != nil {
		return nil, err
	}
	options := index.PebbleOptions(d)
	options.ReadOnly, options.CacheSize = true, readerCache
	options.DisableTableStats, options.DisableConsistencyCheck = true, true
	if s.db, err = disk.OpenStore(d, path, options); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if s.head, err = readHead(s.db); err == nil {
		err = s.head.is(generation, path)
	}
	if err == nil {
		s.sites, err = readSites(s.db)
	}
	if err == nil {
		s.index, err = index.OpenReader(s.db.DB)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.directory = sync.OnceValue(func() *site.Directory {
		bounds := make([]site.Bounds, len(s.sites))
		for i := range s.sites {
			bounds[i] = s.sites[i].Bounds()
		}
		return site.NewDirectory(bounds)
	})
	return s, nil
}

// Close lets the writer prune the checkpoint.
func (s *Snapshot) Close() error { return errors.Join(s.db.Close(), s.lock.Close()) }

// Index is the inverted index, with the stored text. It is good until Close.
func (s *Snapshot) Index() *index.Reader { return s.index }

// Generation rises from one snapshot to the next.
func (s *Snapshot) Generation() uint64 { return s.head.generation }

// Published is when the snapshot was made.
func (s *Snapshot) Published() time.Time { return s.head.committed }

// Sites lists the sites by id. Do not change the slice.
func (s *Snapshot) Sites() []Site { return s.sites }

// Site gives one site.
func (s *Snapshot) Site(id site.ID) (Site, bool) {
	i, found := slices.BinarySearchFunc(s.sites, id, func(s Site, id site.ID) int { return cmp.Compare(s.ID, id) })
	if !found {
		return Site{}, false
	}
	return s.sites[i], true
}

// Directory finds the site that owns a URL.
func (s *Snapshot) Directory() *site.Directory { return s.directory() }

// Summary gives a site's counts by state, its past crawls and its hold, without reading its pages.
func (s *Snapshot) Summary(id site.ID) (Summary, error) {
	l, _, err := readLedger(s.db, id)
	return l.Summary, err
}

// graph reads a site's nodes; for an unknown site it has none.
func (s *Snapshot) graph(id site.ID) (*graph, error) {
	g, err := openGraph(s.db, id)
	if g == nil {
		return &graph{id: id, store: s.db}, err
	}
	return g, g.loadNodes()
}
