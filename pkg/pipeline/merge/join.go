package merge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/page"
	"webindex/pkg/peer"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// recordsPerPart keeps a large site's updates near the size of a crawl's parts.
const recordsPerPart = 20_000

// joiner makes the update of one partial file.
type joiner struct {
	spool spool.Spool
	held  *peer.Holding
	crawl uint32
	scope site.Scope

	revision origin.Revision
	placer   *site.Placer
	manifest catalog.Manifest
	parts    []*spool.UpdateWriter // none is published before all is checked
	records  int
}

// join publishes the update, and moves the holding on to its revision.
func (j *joiner) join(ctx context.Context, stamp spool.Stamp) error {
	in, err := peer.OpenPartial(ctx, j.spool, stamp)
	if err != nil {
		return err
	}
	defer in.Close()
	defer func() {
		for _, part := range j.parts {
			part.Discard()
		}
	}()
	j.revision, j.placer, j.manifest = in.Header.Revision, j.scope.Placer(), catalog.Manifest{}
	if !in.Header.Whole {
		maps.Copy(j.manifest, j.held.Manifest)
	}
	if err := in.OpenExcerpt(ctx, j.spool); err != nil {
		return err
	}
	if err := j.startPart(ctx); err != nil {
		return err
	}
	for change, err := range in.Changes {
		if err == nil {
			err = j.apply(ctx, change)
		}
		if err != nil {
			return err
		}
	}
	if j.manifest.Sums().Digest != j.revision.Digest {
		return peer.ErrMismatch
	}
	for _, a := range slices.Sorted(maps.Keys(j.held.Manifest)) {
		if _, stays := j.manifest[a]; stays {
			continue
		}
		if err := j.add(ctx, catalog.Line{}.Record(a.URL(j.revision.Root)), nil); err != nil {
			return err
		}
	}
	return j.publish()
}

func (j *joiner) apply(ctx context.Context, c peer.Change) error {
	switch c.Line {
	case j.manifest[c.Address]:
		return nil
	case catalog.Line{}:
		delete(j.manifest, c.Address)
		return nil
	}
	if err := peer.CheckAddress(c.Address, j.revision.Bounds()); err != nil {
		return err
	}
	root := j.revision.Root
	if _, place, _ := j.placer.Place(c.Address.URL(root)); place != site.Inside {
		c.Withheld = true
	}
	if j.manifest.Set(c.Address, c.Line); c.Withheld {
		return j.add(ctx, c.Record(c.Address.URL(root)), nil)
	}
	entry, err := j.held.Rebuild(c.Address, c.Recipe, root)
	if err != nil {
		return err
	} else if entry.Hash() != c.Hash {
		return fmt.Errorf("%w: %s comes out wrong", peer.ErrMismatch, c.Address.URL(root))
	}
	return j.add(ctx, entry.Record(root, c.Hash), &entry.Text)
}

func (j *joiner) add(ctx context.Context, record *page.Record, text *page.Text) error {
	if j.records == len(j.parts)*recordsPerPart {
		if err := j.startPart(ctx); err != nil {
			return err
		}
	}
	j.records++
	j.parts[len(j.parts)-1].Add(record, text)
	return context.Cause(ctx)
}

func (j *joiner) startPart(ctx context.Context) error {
	last := uint32(len(j.parts))
	part, err := spool.CreateUpdate(ctx, j.spool, spool.Header{
		Stamp: spool.Stamp{Site: j.scope.Site.ID, Crawl: j.crawl, Part: last + 1}, After: last,
		Mode: spool.Received, Scope: j.scope, Signed: j.revision.Bytes(),
	})
	if err == nil {
		j.parts = append(j.parts, part)
	}
	return err
}

func (j *joiner) publish() error {
	now := time.Now().UTC()
	for i, part := range j.parts {
		var end *spool.End
		if i == len(j.parts)-1 {
			end = &spool.End{Started: now, Finished: now}
		}
		if err := part.Publish(end); err != nil {
			return err
		}
	}
	j.held.Revision, j.held.Manifest = j.revision, j.manifest
	return nil
}
