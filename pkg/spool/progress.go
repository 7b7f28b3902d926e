package spool

import (
	"context"
	"fmt"
	"time"

	"webindex/pkg/site"
)

// Stage is a program of the pipeline.
type Stage string

// The stages.
const (
	Retrieving Stage = "retrieve"
	Parsing    Stage = "parse"
	Updating   Stage = "update"
)

// Progress is how far a stage has come with one crawl of a site. It is for display, and decides nothing.
type Progress struct {
	Site    site.ID   `json:"site"`
	Root    site.URL  `json:"root"`
	Crawl   uint32    `json:"crawl"`
	Stage   Stage     `json:"stage"`
	Started time.Time `json:"started"`
	At      time.Time `json:"at"` // a running retrieve reports at least every ProgressInterval
	Done    bool      `json:"done"`

	Pages    int           `json:"pages"`            // URLs fetched or, by update, merged
	Queued   int           `json:"queued,omitempty"` // URLs still to fetch
	Errors   int           `json:"errors,omitempty"`
	Words    int64         `json:"words,omitempty"` // indexed by update
	LastPage site.URL      `json:"last_page,omitempty"`
	Delay    site.Duration `json:"delay,omitempty"`   // in force between requests
	Problem  string        `json:"problem,omitempty"` // why the crawl failed or was cut short
}

// ProgressInterval is the longest that a running crawl stays silent.
const ProgressInterval = 10 * time.Second

// Running reports whether this is the record of a crawl that is under way, and not of one that was killed.
func (p Progress) Running(now time.Time) bool {
	return p.Stage == Retrieving && !p.Done && now.Sub(p.At) < 3*ProgressInterval
}

// Rate is the number of pages a second so far.
func (p Progress) Rate() float64 {
	return float64(p.Pages) / max(p.At.Sub(p.Started).Seconds(), 0.1)
}

// Left is how long the queued URLs will take; more may be found on the way.
func (p Progress) Left() time.Duration {
	if p.Pages == 0 {
		return time.Duration(p.Queued) * p.Delay.Std()
	}
	return time.Duration(p.Queued) * max(p.At.Sub(p.Started)/time.Duration(p.Pages), p.Delay.Std())
}

// Report implements Spool.
func (n notices) Report(ctx context.Context, p Progress) error {
	return post(ctx, n, progressKey(p.Site, p.Stage), p)
}

func progressKey(id site.ID, stage Stage) string { return fmt.Sprintf("progress.%06d.%s", id, stage) }

// ProgressOf implements Spool.
func (n notices) ProgressOf(ctx context.Context, id site.ID, stage Stage) (Progress, error) {
	return notice[Progress](ctx, n, progressKey(id, stage))
}

// Progress implements Spool.
func (n notices) Progress(ctx context.Context) ([]Progress, error) {
	return allNotices[Progress](ctx, n, "progress")
}
