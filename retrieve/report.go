package main

import (
	"fmt"
	"sync"
	"time"

	"webindex/pkg/meter"
	"webindex/pkg/pipeline/retrieve"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// listedSites is how many sites get a line of their own in the summary.
const listedSites = 20

// report gathers what a run has to say.
type report struct {
	run        *program.Run
	unattended bool
	queued     int // sites, by --queue

	mu           sync.Mutex
	lines        []string
	sites, pages int
	failed       bool
}

func (r *report) notDue(root site.URL, next time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, fmt.Sprintf("%s is not due for %s; crawl it now with --force", root, meter.Roughly(time.Until(next))))
}

func (r *report) ended(c retrieve.Crawled) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.Failure != "" {
		// Cron mails whatever is printed, and has told of this site already.
		if r.failed = true; r.unattended && c.FailedBefore {
			r.run.Log.Info("still failing", "site", c.Root, "reason", c.Failure)
		} else {
			r.run.Problem(fmt.Errorf("%s: %s", c.Root, c.Failure))
		}
		return
	}
	line := fmt.Sprintf("%s: %s fetched in %s", c.Root, program.Count(c.Pages, "URL"), meter.Roughly(c.At.Sub(c.Started)))
	if c.Errors > 0 {
		line += fmt.Sprintf(", %d of them broken", c.Errors)
	}
	if c.Cut != "" {
		line += "; stopped at " + c.Cut
	}
	if r.sites, r.pages = r.sites+1, r.pages+c.Pages; r.sites <= listedSites {
		r.lines = append(r.lines, line)
	} else {
		r.run.Log.Info(line)
	}
}

// log is ended for a worker, whose failed sites show at the catalog's machine.
func (r *report) log(c retrieve.Crawled) {
	r.run.Log.Info("crawled", "site", c.Root, "urls", c.Pages, "problem", c.Problem)
}

func (r *report) finish() error {
	for _, line := range r.lines {
		r.run.Summary("%s", line)
	}
	switch {
	case r.queued > 0:
		r.run.Summary("%s queued", program.Count(r.queued, "site"))
	case r.sites > 1:
		r.run.Summary("%s of %s fetched", program.Count(r.pages, "URL"), program.Count(r.sites, "site"))
	case len(r.lines) == 0 && !r.failed && r.run.NArg() == 0:
		r.run.Summary("no site is due; see hostmanage list, or crawl them now with --force")
	}
	if r.failed {
		return program.ExitStatus(program.ExitPartial)
	}
	return nil
}
