package peer

// A .partial_update and its .partial_excerpt are spool files with one
// PartialHeader. Together they lead from what a server holds of a site, the
// files before them included, to one whole revision.
//
// The .partial_update has a frame for each change: the address; 0 if the entry
// is deleted, 1 if it is present, 2 if it is withheld; and unless 0, its hash.
// The .partial_excerpt has a frame for each present entry, in the same order:
// its recipe, whose pieces are those of the catalog's entry at that address.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"webindex/pkg/codec"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/spool"
)

// PartialHeader heads both files.
type PartialHeader struct {
	spool.Stamp
	Peer     hostdb.PeerName `json:"peer"`
	Route    []origin.ID     `json:"route"`
	Revision origin.Revision `json:"revision"`
	// Whole says that the changes start from nothing, not from what is held.
	Whole bool `json:"whole,omitempty"`
}

// writePartial publishes the pair, the excerpt first.
func writePartial(ctx context.Context, s spool.Spool, header PartialHeader, changes iter.Seq2[Change, error]) error {
	update, err := s.Create(ctx, header.Name(spool.PartialUpdate))
	if err != nil {
		return err
	}
	defer update.Discard()
	excerpt, err := s.Create(ctx, header.Name(spool.PartialExcerpt))
	if err != nil {
		return err
	}
	defer excerpt.Discard()
	lines, recipes := spool.NewFrameWriter(update, spool.PartialUpdate, header), spool.NewFrameWriter(excerpt, spool.PartialExcerpt, header)
	for c, err := range changes {
		if err != nil {
			return err
		}
		if lines.Frame(c.appendLine(nil)); c.HasEntry() {
			recipes.Frame(c.Recipe)
		}
	}
	if err := errors.Join(recipes.Close(), lines.Close()); err != nil {
		return err
	}
	if err := excerpt.Publish(); err != nil {
		return err
	}
	return update.Publish()
}

// Partial reads a .partial_update and, once OpenExcerpt was called, its recipes.
type Partial struct {
	Header         PartialHeader
	lines, recipes *spool.FrameReader
	files          []io.Closer
}

// OpenPartial reads a .partial_update's header.
func OpenPartial(ctx context.Context, s spool.Spool, stamp spool.Stamp) (p *Partial, err error) {
	p = &Partial{}
	if p.lines, err = p.open(ctx, s, stamp.Name(spool.PartialUpdate), &p.Header); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// ReadPartialHeader is OpenPartial for the header alone.
func ReadPartialHeader(ctx context.Context, s spool.Spool, stamp spool.Stamp) (PartialHeader, error) {
	p, err := OpenPartial(ctx, s, stamp)
	if err != nil {
		return PartialHeader{}, err
	}
	return p.Header, p.Close()
}

// OpenExcerpt makes the changes come with their recipes.
func (p *Partial) OpenExcerpt(ctx context.Context, s spool.Spool) (err error) {
	var header PartialHeader
	p.recipes, err = p.open(ctx, s, p.Header.Name(spool.PartialExcerpt), &header)
	if errors.Is(err, spool.ErrGone) || err == nil && header.Revision != p.Header.Revision {
		return fmt.Errorf("%w: its .partial_excerpt is missing", codec.ErrCorrupt)
	}
	return err
}

func (p *Partial) open(ctx context.Context, s spool.Spool, name spool.Name, header *PartialHeader) (*spool.FrameReader, error) {
	file, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	p.files = append(p.files, file)
	frames, err := spool.NewFrameReader(file, name.Kind, header)
	if err == nil && header.Stamp != name.Stamp {
		err = fmt.Errorf("%w: it was written as %s", codec.ErrCorrupt, header.Name(name.Kind))
	}
	return frames, err
}

// Changes gives each change, which is good until the next; an error ends them.
func (p *Partial) Changes(yield func(Change, error) bool) {
	for c, err := range framedChanges(p.lines) {
		if err == nil && p.recipes != nil && c.HasEntry() {
			if c.Recipe, err = p.recipes.Next(); errors.Is(err, io.EOF) {
				err = fmt.Errorf("%w: its .partial_excerpt is too short", codec.ErrCorrupt)
			}
		}
		if !yield(c, err) || err != nil {
			return
		}
	}
	if p.recipes == nil {
		return
	}
	if _, err := p.recipes.Next(); err == nil {
		yield(Change{}, fmt.Errorf("%w: its .partial_excerpt is too long", codec.ErrCorrupt))
	} else if !errors.Is(err, io.EOF) {
		yield(Change{}, err)
	}
}

func framedChanges(frames *spool.FrameReader) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for {
			var c Change
			frame, err := frames.Next()
			if errors.Is(err, io.EOF) {
				return
			} else if err == nil {
				c, err = decodeChange(frame)
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// Close closes the files.
func (p *Partial) Close() (err error) {
	for _, file := range p.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
