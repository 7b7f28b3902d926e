package console

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/pipeline/control"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

const (
	// maxRuns is how many crawls the console runs at a time; further ones wait their turn.
	maxRuns = 4
	// maxOutput is how many bytes of a run's messages are kept.
	maxOutput = 4 << 10
)

// runner runs arcontrol for the console's buttons.
type runner struct {
	ctx     context.Context
	home    *home.Home
	log     *slog.Logger
	turns   chan struct{}
	updates chan struct{} // holds one wish for an update
	group   sync.WaitGroup

	mu   sync.Mutex
	runs map[site.ID]run
}

// run is the last crawl that the console started on a site.
type run struct {
	Asked  time.Time
	Ended  time.Time // zero while it runs
	Failed bool      // with another exit status than 0
	Output string    // what the programs said
}

func newRunner(ctx context.Context, h *home.Home, log *slog.Logger) *runner {
	r := &runner{ctx: ctx, home: h, log: log, turns: make(chan struct{}, maxRuns), updates: make(chan struct{}, 1), runs: map[site.ID]run{}}
	r.group.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-r.updates:
				r.arcontrol("-u")
			}
		}
	})
	return r
}

func (r *runner) wait() { r.group.Wait() }

// update has removals and takedowns applied soon, without waiting for cron.
func (r *runner) update() {
	select {
	case r.updates <- struct{}{}:
	default:
	}
}

// crawl starts a crawl of the site, unless the console has one under way.
func (r *runner) crawl(id site.ID, root site.URL, changedOnly bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last, ok := r.runs[id]; ok && last.Ended.IsZero() {
		return
	}
	args := []string{"--force", string(root)}
	if changedOnly {
		args = append(args, "--changed")
	}
	this := run{Asked: time.Now()}
	r.runs[id] = this
	r.group.Go(func() {
		r.turns <- struct{}{}
		defer func() { <-r.turns }()
		this.Output, this.Failed = r.arcontrol(args...)
		this.Ended = time.Now()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs[id] = this
	})
}

func (r *runner) last(id site.ID) (run, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last, ok := r.runs[id]
	return last, ok
}

func (r *runner) arcontrol(args ...string) (said string, failed bool) {
	var output head
	driver := &control.Driver{Flags: []string{"--home", r.home.Dir}, Stdout: &output, Stderr: &output}
	err := driver.Run(r.ctx, control.Step{"arcontrol"}.With(args...))
	if err != nil {
		fmt.Fprintln(&output, err)
	}
	if said = strings.TrimSpace(string(output)); said != "" {
		r.log.Warn(said)
	}
	return said, err != nil || driver.Status() != program.ExitDone
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	*h = append(*h, text[:min(len(text), maxOutput-len(*h))]...)
	return len(text), nil
}
