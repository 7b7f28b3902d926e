package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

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
	db        *pebble.DB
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
		if err != nil {
			return nil, err
		} else if generation == 0 {
			return nil, ErrEmpty
		}
		s, err := openCheckpoint(h.Disk, dir.checkpoint(generation))
		if err == nil {
			return s, nil
		}
		// The writer may have moved the pointer, and pruned, since it was read.
		if generation == tried {
			return nil, fmt.Errorf("cannot open the catalog %s: %w", dir.checkpoint(generation), classify(err))
		}
		tried = generation
	}
}

// published reads the pointer; it gives 0 before the first checkpoint.
func (f folder) published(d disk.Disk) (uint64, error) {
	data, err := disk.ReadFile(d, f.current())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	generation, err := strconv.ParseUint(strings.TrimSuffix(string(data), "\n"), 10, 64)
	if err != nil || generation == 0 || string(data) != generationName(generation)+"\n" {
		return 0, fmt.Errorf("%s is %w; run update to write it again", f.current(), codec.ErrCorrupt)
	}
	return generation, nil
}

// unlocked lets many processes open one checkpoint, which none of them writes.
type unlocked struct{ vfs.FS }

func (unlocked) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func openCheckpoint(d disk.Disk, path string) (_ *Snapshot, err error) {
	s := &Snapshot{disk: d, path: path}
	if s.lock, err = d.TryFlock(path, disk.Shared); err != nil {
		return nil, err
	}
	options := index.PebbleOptions(d)
	options.FS, options.ReadOnly, options.CacheSize = unlocked{d}, true, readerCache
	options.DisableTableStats, options.DisableConsistencyCheck = true, true
	if s.db, err = pebble.Open(path, options); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if s.head, err = readHead(s.db); err == nil {
		s.sites, err = readSites(s.db)
	}
	if err == nil {
		s.index, err = index.OpenReader(s.db)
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
