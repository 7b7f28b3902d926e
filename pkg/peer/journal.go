package peer

// A journal keeps what has come of one site until its partial files are
// written, so that a cut transfer resumes. It is framed as spool files are. Its
// header says what the changes start from; each frame is a change as the
// .partial_update has it, then its recipe. Whatever precedes any damage is used.

import (
	"errors"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const journalKind spool.Kind = "cut"

type journalHeader struct {
	Root site.URL        `json:"root"`
	From origin.Revision `json:"from,omitzero"`
}

type journal struct {
	disk   disk.Disk
	path   string
	header journalHeader
	file   vfs.File
	frames *spool.FrameWriter
}

// openJournal starts a journal with the changes of the last one at its path that had this header, and shows them to resume.
func openJournal(d disk.Disk, path string, header journalHeader, resume func(Change)) (*journal, error) {
	j, fresh := &journal{disk: d, path: path, header: header}, path+".new"
	var err error
	if j.file, err = d.Create(fresh, vfs.WriteCategoryUnspecified); err != nil {
		return nil, err
	}
	j.frames = spool.NewFrameWriter(j.file, journalKind, header)
	for c, err := range j.changes {
		if err == nil {
			j.add(c)
			resume(c)
		}
	}
	if err := d.Rename(fresh, path); err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

func (j *journal) add(c Change) { j.frames.Frame(append(c.appendLine(nil), c.Recipe...)) }

func (j *journal) close() error { return errors.Join(j.frames.Close(), j.file.Close()) }

func (j *journal) remove() error { return disk.Remove(j.disk, j.path) }

// changes reads the journal back.
func (j *journal) changes(yield func(Change, error) bool) {
	file, err := j.disk.Open(j.path)
	if err != nil {
		yield(Change{}, err)
		return
	}
	defer file.Close()
	var header journalHeader
	frames, err := spool.NewFrameReader(file, journalKind, &header)
	if err == nil && header != j.header {
		err = fs.ErrNotExist
	}
	if err != nil {
		yield(Change{}, err)
		return
	}
	framedChanges(frames)(yield)
}
