package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/analysis"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

const (
	// maxBatch is how many bytes of changes wait in memory.
	maxBatch = 8 << 20
	// maxLoaded is how many nodes of other sites stay in memory beside the one being changed.
	maxLoaded = 100_000
	// editorWeight is the memory of an editor itself, in nodes.
	editorWeight = 10
)

// Writer changes the catalog. Nothing that it does is seen, or outlasts a
// kill, until Publish. After an error it is good only for Close.
type Writer struct {
	ctx  context.Context
	disk disk.Disk
	dir  folder
	lock io.Closer
	*store
	batch *pebble.Batch
	index *index.Writer
	err   error // the first fault of an index call or a write

	free, freed *roaring.Bitmap // page ids that may be given out now, and after the next commit
	changed     bool
	spillAt     int

	roster  *hostdb.Roster
	sites   map[site.ID]*Site
	editors map[site.ID]*editor
	buffers buffers
	inHand  site.ID // the editor that was last asked for
	loaded  int     // the editors' weights
	debts   map[site.ID]*Debt
	// stale are the URLs of which another site's links now say something else.
	stale map[site.URL]bool
}

// OpenWriter waits until no other writer is at work, and publishes what a killed one had committed.
func OpenWriter(ctx context.Context, h *home.Home) (_ *Writer, err error) {
	stoplist, err := readStoplist(h)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		ctx: ctx, disk: h.Disk, dir: folderOf(h), freed: roaring.New(), spillAt: maxBatch,
		sites: map[site.ID]*Site{}, editors: map[site.ID]*editor{}, stale: map[site.URL]bool{},
	}
	if err := disk.MakeFolder(h.Disk, w.dir.checkpoints()); err != nil {
		return nil, err
	}
	if w.lock, err = disk.Flock(ctx, h.Disk, string(w.dir), disk.Exclusive); err != nil {
		return nil, err
	}
	if err := w.open(stoplist); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the catalog %s: %w", w.dir, disk.Classify(err)), w.Close())
	}
	return w, nil
}

func readStoplist(h *home.Home) (analysis.Stoplist, error) {
	text, err := home.ReadTextFile(h.Etc("stoplist"))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var lines []string
	for _, line := range home.Lines(text) {
		lines = append(lines, line.Text)
	}
	return analysis.NewStoplist(lines...), err
}

func (w *Writer) open(stoplist analysis.Stoplist) (err error) {
	if w.store, err = w.dir.openLive(w.disk); err != nil {
		return err
	}
	w.batch, w.changed = w.db.NewIndexedBatch(), w.head.generation != w.published
	if w.free, err = w.head.free(); err != nil {
		return err
	}
	sites, err := readSites(w.db)
	if err != nil {
		return err
	}
	for i := range sites {
		w.sites[sites[i].ID] = &sites[i]
	}
	if w.debts, err = readDebts(w.db); err != nil {
		return err
	}
	options := index.Options{Pebble: w.options, Disk: w.disk, Scratch: filepath.Join(string(w.dir), "scratch"), Stoplist: stoplist}
	if w.index, err = index.OpenWriter(w.ctx, w.db.DB, options); err != nil || !w.changed {
		return w.db.Explain(err)
	}
	return w.Publish()
}

// Close drops what was not published, and lets the next writer in.
func (w *Writer) Close() (err error) {
	if w.index != nil {
		err = w.index.Close()
	}
	if w.batch != nil {
		err = errors.Join(err, w.batch.Close())
	}
	if w.store != nil {
		if closeErr := w.db.Close(); w.err == nil { // else it has been reported
			err = errors.Join(err, closeErr)
		}
	}
	return errors.Join(err, w.lock.Close())
}

// Rebuild makes Publish index every page again from its stored text.
func (w *Writer) Rebuild() { w.index.Rebuild() }

// Publish commits all changes and makes them the current snapshot. The order:
// the index ingests its segments, which nothing lists yet; one batch lists them
// and changes the pages; a checkpoint is made; the pointer moves. It does
// nothing if nothing has changed. What remains to be done is in Debts.
func (w *Writer) Publish() error {
	w.saveEditors()
	w.refreshStale()
	if w.failed() || !w.changed && (!w.index.Changed() || len(w.sites) == 0) {
		return w.err
	}
	w.note(w.index.Commit(w.batch))
	w.free.Or(w.freed)
	w.freed.Clear()
	w.free.RunOptimize()
	free, err := w.free.ToBytes()
	w.note(err)
	w.head = head{generation: w.head.generation + 1, committed: time.Now(), lastPage: w.head.lastPage, freePages: free}
	if w.commitBatch(); w.err != nil {
		return w.err
	}
	w.changed = false
	if w.note(w.index.Sweep()); w.err == nil {
		w.note(w.dir.publish(w.disk, w.store))
	}
	return w.err
}

func (w *Writer) commitBatch() {
	w.noteSize()
	w.note(w.batch.Set([]byte{headSpace}, w.head.append(nil), nil))
	if w.err == nil {
		w.note(w.db.Commit(w.batch))
	}
	w.batch.Reset()
}

// spill commits a large batch early, and marks the store as torn: if no
// Publish follows, the next writer goes back to the last checkpoint.
func (w *Writer) spill() {
	if w.batch.Len() > w.spillAt {
		w.head.torn = true
		w.commitBatch()
	}
}

func (w *Writer) note(err error) {
	if w.err == nil && err != nil {
		w.err = w.db.Explain(err)
	}
}

// failed reports whether the work must stop, for a fault or a signal.
func (w *Writer) failed() bool {
	if w.ctx.Err() != nil {
		w.note(context.Cause(w.ctx))
	}
	return w.err != nil
}

func (w *Writer) set(key, value []byte) {
	w.changed = true
	w.note(w.batch.Set(key, value, nil))
}

func (w *Writer) delete(key []byte) {
	w.changed = true
	w.note(w.batch.Delete(key, nil))
}

func (w *Writer) newEntry() entry {
	if w.free.IsEmpty() {
		w.head.lastPage++
		return w.head.lastPage
	}
	id := w.free.Minimum()
	w.free.Remove(id)
	return entry(id)
}

// editor gives a site of the catalog, loaded for changing.
func (w *Writer) editor(id site.ID) (*editor, error) {
	if e := w.editors[w.inHand]; e != nil {
		weight := len(e.nodes) + len(e.anchors)/8 + editorWeight
		w.loaded, e.weight = w.loaded+weight-e.weight, weight
	}
	w.inHand = id
	if e := w.editors[id]; e != nil {
		return e, nil
	}
	if w.loaded > maxLoaded {
		w.saveEditors()
		clear(w.editors)
		w.loaded = 0
	}
	g, err := openGraph(w.batch, id)
	if err == nil && g == nil {
		err = damaged(fmt.Sprintf("site %d has no ledger", id))
	}
	if err == nil {
		err = g.loadNodes()
	}
	if w.note(err); w.err != nil {
		return nil, w.err
	}
	w.editors[id] = newEditor(w, g)
	return w.editors[id], nil
}

func (w *Writer) saveEditors() {
	for _, id := range slices.Sorted(maps.Keys(w.editors)) {
		w.editors[id].save()
	}
}
