// Package parse is the stage that turns each dump into an .update and an .excerpt.
//
// Its commit order: the excerpt, the update, and only then the dump is deleted.
// A kill in between leaves the dump beside its output, and the next run drops it.
package parse

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/codec"
	"webindex/pkg/dump"
	"webindex/pkg/extract/pdf"
	"webindex/pkg/home"
	"webindex/pkg/program"
	"webindex/pkg/spool"
)

const (
	// filesAtOnce is how many dumps are being read, so that no core waits while one is opened or ends.
	filesAtOnce = 4
	// filesInHand counts those whose output waits for the disk too. For small dumps that is most of the time.
	filesInHand = 32
	// handlesPerFile is twice what a dump, its claim and its two drafts take, which leaves half for the rest.
	handlesPerFile = 14
)

// Stage parses the dumps of one spool.
type Stage struct {
	home    *home.Home
	spool   spool.Spool
	log     *slog.Logger
	problem func(error)
	pdf     *pdf.Engine
	readers readers
	refused sync.Map // names of dumps from a newer release, which stay and are named once

	files, pages atomic.Int64
}

// New sets the stage up; problem is told of each file that fails while the others go on.
func New(h *home.Home, s spool.Spool, log *slog.Logger, problem func(error)) *Stage {
	engine := pdf.New(h.Cache("pdf"))
	return &Stage{home: h, spool: s, log: log, problem: problem, pdf: engine, readers: newReaders(engine.Read)}
}

// Close frees the PDF engine.
func (s *Stage) Close() error { return s.pdf.Close() }

// Done is how many files and URLs have been parsed.
func (s *Stage) Done() (files, pages int) { return int(s.files.Load()), int(s.pages.Load()) }

// Pass parses the dumps that are waiting. With wait it also outlasts those that
// another process is parsing, so that none is left when it returns.
func (s *Stage) Pass(ctx context.Context, wait bool) (worked bool, err error) {
	names, err := s.spool.List(ctx, spool.Dump)
	if err != nil {
		return false, err
	}
	before := s.files.Load()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(filesAtOnce, min(filesInHand, program.FileLimit()/handlesPerFile)))
	reading := make(chan struct{}, filesAtOnce)
	for _, name := range names {
		if _, refused := s.refused.Load(name); !refused {
			reading <- struct{}{}
			group.Go(func() error {
				read := sync.OnceFunc(func() { <-reading })
				defer read()
				return s.take(ctx, name, wait, read)
			})
		}
	}
	err = group.Wait()
	return s.files.Load() > before, err
}

func (s *Stage) take(ctx context.Context, name spool.Name, wait bool, read func()) error {
	claim, err := s.spool.Claim(ctx, name)
	for wait && errors.Is(err, spool.ErrBusy) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
		claim, err = s.spool.Claim(ctx, name)
	}
	if errors.Is(err, spool.ErrBusy) || errors.Is(err, spool.ErrGone) {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	defer claim.Release()
	if err := s.settle(ctx, name, claim, read); !errors.Is(err, forLaterRelease) {
		return err
	}
	return nil
}

// Work parses dumps as a worker, until ctx ends.
func (s *Stage) Work(ctx context.Context) {
	do := func(ctx context.Context, name spool.Name, claim spool.Claim) error {
		return s.settle(ctx, name, claim, func() {})
	}
	spool.Work{Stage: spool.Parsing, Kind: spool.Dump, AtOnce: filesAtOnce, Do: do, Log: s.log}.Run(ctx, s.spool)
}

// forLaterRelease leaves a dump for a worker that can read it.
const forLaterRelease = spool.Later(time.Minute)

// settle parses a claimed dump, and deletes it or sets it aside. It may call read once only the publishing is left.
func (s *Stage) settle(ctx context.Context, name spool.Name, claim spool.Claim, read func()) error {
	switch err := s.claimed(ctx, name, read); {
	case err == nil:
		s.files.Add(1)
		return claim.Done()
	case errors.Is(err, codec.ErrNewer):
		if _, named := s.refused.Swap(name, true); !named {
			s.problem(fmt.Errorf("%s: %w", name, err))
		}
		return forLaterRelease
	case errors.Is(err, codec.ErrCorrupt), errors.Is(err, errNoSite):
		s.problem(fmt.Errorf("%s: %w; it is set aside among the spool's failed files", name, err))
		return claim.Fail(err)
	default:
		return fmt.Errorf("%s: %w", name, err)
	}
}

func (s *Stage) claimed(ctx context.Context, name spool.Name, read func()) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	file, err := s.spool.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if name.Stray != "" {
		return s.foreign(ctx, file, name.Stray)
	}
	if output, err := s.spool.Open(ctx, name.Name(spool.Update)); err == nil {
		return output.Close()
	} else if !errors.Is(err, spool.ErrGone) {
		return err
	}
	in, err := dump.NewReader(file)
	if err != nil {
		return err
	}
	if in.Header.Stamp != name.Stamp {
		return fmt.Errorf("%w: it was written as %s", codec.ErrCorrupt, in.Header.Name(spool.Dump))
	}
	out, err := spool.CreateUpdate(ctx, s.spool, in.Header)
	if err != nil {
		return err
	}
	defer out.Discard()
	to := &output{&in.Header.Scope.Site.Settings, out}
	pages, err := s.readers.convert(ctx, in.Next, func(*dump.Capture, func()) (*output, error) { return to, nil })
	if read(); err == nil {
		err = out.Publish(in.End)
	}
	if err == nil {
		s.pages.Add(int64(pages))
		s.log.Info("parsed", "file", name.String(), "site", in.Header.Scope.Site.Root, "urls", pages)
	}
	return err
}
