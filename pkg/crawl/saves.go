package crawl

// A job's progress is saved in .frontier files, whose header is a saveHeader
// and whose frames, joined, are a stretch of the frontier's journal:
//
//	1, depth, URL   a URL was found; it gets the next number
//	2, number       it was requested and recorded
//	3, number       it was recorded, or passed over, without a request
//	4, number       a sitemap lists it
//
// The job's known URLs have the first numbers, from 0. The file of part 0 holds
// the journal from its start. A large journal is not written again for each
// part: files 1, 2, ... each add a stretch, until they outweigh file 0, which
// is then written anew. A file counts only if its serial follows the one before.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"webindex/pkg/spool"
)

type saveHeader struct {
	spool.Stamp
	Serial int `json:"serial"` // counts the job's saves
	// After is the last part whose records the journal covers.
	After uint32 `json:"after"`
	// Reserved is the highest number that a published part can have.
	Reserved uint32 `json:"reserved"`
	State    state  `json:"state"`
}

// save is the frontier as it stood when a part was closed.
type save struct {
	saveHeader
	journal []byte
}

// leastWeight is what a file counts for, however small, so that there are never many.
const leastWeight = 256 << 10

// saves is how a job's .frontier files stand.
type saves struct {
	spool   spool.Spool
	stamp   spool.Stamp // the job's
	serial  int
	written int    // bytes of the journal in the files
	credit  int    // the weight that further files may have before file 0 is written anew
	last    uint32 // the file that was written last
}

func (s *saves) name(file uint32) spool.Name {
	return spool.Stamp{Site: s.stamp.Site, Crawl: s.stamp.Crawl, Part: file}.Name(spool.Frontier)
}

func misnamed(as spool.Name) error {
	return fmt.Errorf("%w: it was written as %s", spool.ErrCorrupt, as)
}

// load gives the latest save, or one with serial 0.
func (s *saves) load(ctx context.Context) (latest save, err error) {
	for file := uint32(0); ; file++ {
		next, err := s.read(ctx, s.name(file), latest.journal)
		if errors.Is(err, spool.ErrGone) || err == nil && file > 0 && next.Serial != latest.Serial+1 {
			return latest, nil
		} else if err != nil {
			return latest, fmt.Errorf("%s: %w", s.name(file), err)
		}
		latest = next
		s.count(file, latest.Serial, len(latest.journal))
	}
}

func (s *saves) read(ctx context.Context, name spool.Name, journal []byte) (next save, err error) {
	file, err := s.spool.Open(ctx, name)
	if err != nil {
		return next, err
	}
	defer file.Close()
	frames, err := spool.NewFrameReader(file, spool.Frontier, &next.saveHeader)
	if err == nil && next.Stamp != name.Stamp {
		err = misnamed(next.Name(spool.Frontier))
	}
	for next.journal = journal; err == nil; {
		var frame []byte
		frame, err = frames.Next()
		next.journal = append(next.journal, frame...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return next, err
}

func (s *saves) count(file uint32, serial, size int) {
	if file == 0 {
		s.credit = size
	} else {
		s.credit -= max(size-s.written, leastWeight)
	}
	s.last, s.serial, s.written = file, serial, size
}

func (s *saves) write(ctx context.Context, next save) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	file, stretch := s.last+1, next.journal[s.written:]
	if max(len(stretch), leastWeight) > s.credit {
		file, stretch = 0, next.journal
	}
	draft, err := s.spool.Create(ctx, s.name(file))
	if err != nil {
		return err
	}
	defer draft.Discard()
	next.Stamp, next.Serial = s.name(file).Stamp, s.serial+1
	frames := spool.NewFrameWriter(draft, spool.Frontier, next.saveHeader)
	for frame := range slices.Chunk(stretch, 1<<20) {
		frames.Frame(frame)
	}
	if err := frames.Close(); err != nil {
		return err
	}
	if err := draft.Publish(); err != nil {
		return err
	}
	s.count(file, next.Serial, len(next.journal))
	return nil
}

// Forget deletes what a finished or dropped job saved, beyond the companion that goes with its claim.
func Forget(ctx context.Context, s spool.Spool, job spool.Stamp) error {
	for job.Part = 1; ; job.Part++ {
		claim, err := s.Claim(ctx, job.Name(spool.Frontier))
		if errors.Is(err, spool.ErrGone) || errors.Is(err, spool.ErrBusy) {
			return nil
		}
		if err == nil {
			err = claim.Done()
		}
		if err != nil {
			return err
		}
	}
}
