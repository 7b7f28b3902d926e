// Package spool answers: how does one program hand work to the next, once and whole?
package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/site"
)

// Kind is what a file holds; it is also the file's suffix.
type Kind string

// The kinds of file.
const (
	Job            Kind = "retr"
	Frontier       Kind = "frontier"
	Dump           Kind = "warc"
	Update         Kind = "update"
	Excerpt        Kind = "excerpt"
	PartialUpdate  Kind = "partial_update"
	PartialExcerpt Kind = "partial_excerpt"
)

// companions are published beside a file of another kind, are never claimed, and share that file's fate.
var companions = map[Kind]Kind{Job: Frontier, Update: Excerpt, PartialUpdate: PartialExcerpt}

// Stamp orders a site's files; clocks order nothing. A job has part 0.
type Stamp struct {
	Site  site.ID `json:"site"`
	Crawl uint32  `json:"crawl"`
	Part  uint32  `json:"part"`
}

// Compare orders by site, crawl and part.
func (s Stamp) Compare(o Stamp) int {
	return cmp.Or(cmp.Compare(s.Site, o.Site), cmp.Compare(s.Crawl, o.Crawl), cmp.Compare(s.Part, o.Part))
}

// Name is a file's name in the spool.
type Name struct {
	Stamp
	Kind Kind `json:"kind"`
	// Stray is the file name of another tool's WARC that was put in the spool; it has no stamp.
	Stray string `json:"stray,omitempty"`
}

// Name is the name of this stamp's file of a kind.
func (s Stamp) Name(kind Kind) Name { return Name{Stamp: s, Kind: kind} }

func (n Name) String() string {
	if n.Stray != "" {
		return n.Stray
	}
	return fmt.Sprintf("%06d-%06d-%06d.%s", n.Site, n.Crawl, n.Part, n.Kind)
}

func (n Name) compare(o Name) int { return cmp.Or(n.Compare(o.Stamp), cmp.Compare(n.Stray, o.Stray)) }

func (n Name) withCompanion() []Name {
	if kind, ok := companions[n.Kind]; ok {
		return []Name{n, n.Name(kind)}
	}
	return []Name{n}
}

// The errors that callers tell apart.
var (
	ErrBusy        = errors.New("held by another process")
	ErrGone        = errors.New("no longer in the spool")
	ErrLost        = errors.New("the hold on it has lapsed")
	ErrUnreachable = errors.New("the broker does not answer")
	ErrCorrupt     = codec.ErrCorrupt
)

// Spool carries files, leases and progress between programs. It is safe for concurrent use.
type Spool interface {
	// Create starts a file, which nobody sees until it is published.
	Create(ctx context.Context, name Name) (Draft, error)
	// List gives the published files of a kind, claimed or not, in the order of their stamps.
	List(ctx context.Context, kind Kind) ([]Name, error)
	// Open reads a file, or fails with ErrGone. Claim it first, or the file that it is a companion of.
	Open(ctx context.Context, name Name) (io.ReadCloser, error)
	// Claim makes a file the caller's to work on, or fails at once with ErrBusy or ErrGone.
	Claim(ctx context.Context, name Name) (Claim, error)
	// Next claims a job or dump that nobody holds. It waits a moment for one, then fails with ErrGone.
	Next(ctx context.Context, kind Kind) (Name, Claim, error)
	// Room waits until the later stages have caught up far enough for another dump.
	Room(ctx context.Context) error
	// Failures lists the files that were set aside.
	Failures(ctx context.Context) ([]Failure, error)

	// Lease takes the sole use of a server, or fails at once with ErrBusy. The
	// delay is what the next holder must keep if this one dies.
	Lease(ctx context.Context, server Server, delay time.Duration) (Lease, error)

	// Report replaces the progress record of a site's stage.
	Report(ctx context.Context, p Progress) error
	// Progress gives the latest record of each site's stages.
	Progress(ctx context.Context) ([]Progress, error)
	// ProgressOf gives one of those records, or the zero Progress.
	ProgressOf(ctx context.Context, id site.ID, stage Stage) (Progress, error)
	// Workers lists the workers that are running.
	Workers(ctx context.Context) ([]Worker, error)
	board

	// Sweep clears what dead processes and removed sites left behind.
	Sweep(ctx context.Context) error
	Close() error
}

// Draft is a file being written.
type Draft interface {
	io.Writer
	// Publish makes the file durable and visible, in place of any of the same name.
	Publish() error
	// Discard drops the file, unless it was published.
	Discard()
}

// Claim is one process's hold on a file. A dead process gives it up by itself.
type Claim interface {
	// Done deletes the file and its companion. Call it once the output is durable.
	Done() error
	// Fail sets the file and its companion aside, with the reason.
	Fail(reason error) error
	// Release leaves the file for another try, unless Done or Fail was called.
	Release()
	// Postpone is Release, and Next does not offer the file for this long.
	Postpone(time.Duration)
	// Lost is closed if the claim may have passed to another process.
	Lost() <-chan struct{}
}

// Failure is a file that was set aside.
type Failure struct {
	File   string    `json:"file"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Open gives the home's spool: on its broker if the settings name one, else in its folder.
func Open(ctx context.Context, h *home.Home) (Spool, error) {
	if h.Settings.Spool.URL != "" {
		return OpenBroker(ctx, h)
	}
	return OpenFolder(h.Disk, h.Spool())
}

// Await is Open for a worker, which waits for a broker that is down.
func Await(ctx context.Context, h *home.Home, log *slog.Logger) (Spool, error) {
	for pause := time.Second; ; pause = backOff(ctx, pause) {
		s, err := Open(ctx, h)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		} else if !errors.Is(err, ErrUnreachable) {
			return s, err
		}
		log.Warn("waiting", "error", err, "retry", pause)
	}
}
