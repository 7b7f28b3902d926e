// Package spool answers: how does one program hand work to the next, once and whole?
package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

// companion is the kind that is published beside k, is never claimed, and shares k's fate.
func (k Kind) companion() (Kind, bool) {
	kind, ok := map[Kind]Kind{Job: Frontier, Update: Excerpt, PartialUpdate: PartialExcerpt}[k]
	return kind, ok
}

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

// The errors that callers tell apart.
var (
	ErrBusy    = errors.New("held by another process")
	ErrGone    = errors.New("no longer in the spool")
	ErrCorrupt = codec.ErrCorrupt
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
	// Failures lists the files that were set aside.
	Failures(ctx context.Context) ([]Failure, error)

	// Lease takes the sole use of a server, or fails at once with ErrBusy. The
	// delay is what the next holder must keep if this one dies.
	Lease(ctx context.Context, server Server, delay time.Duration) (Lease, error)

	// Report replaces the progress record of a site's stage.
	Report(ctx context.Context, p Progress) error
	// Progress gives the latest record of each site's stages.
	Progress(ctx context.Context) ([]Progress, error)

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
}

// Failure is a file that was set aside.
type Failure struct {
	File   string    `json:"file"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Open gives the home's spool.
func Open(_ context.Context, h *home.Home) (Spool, error) {
	return OpenFolder(h.Disk, h.Spool())
}
