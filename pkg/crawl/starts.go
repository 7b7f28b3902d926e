package crawl

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"webindex/pkg/extract"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

func (j *Job) starts() []site.URL {
	if s := &j.scope.Site; len(s.Starts) > 0 {
		return s.Starts
	}
	return []site.URL{j.scope.Site.Start}
}

func (j *Job) visitStarts(ctx context.Context) error {
	for j.state.Started < len(j.starts()) {
		last, err := j.visitStart(ctx, j.state.Started)
		if err != nil {
			return err
		}
		if err := j.noteStart(last); err != nil {
			return err
		}
	}
	return nil
}

// noteStart takes the record at which a start's redirects ended.
func (j *Job) noteStart(last page.Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	start := j.starts()[j.state.Started]
	if last.Outcome == page.MovedPermanently || last.Outcome == page.MovedTemporarily {
		_, own := j.scope.Site.Bounds().Spell(last.Target)
		if !own && len(j.scope.Site.Starts) == 0 {
			return ending{failure: fmt.Sprintf("it redirects to %s, outside the site; to crawl that instead: hostmanage add %s", last.Target, shellWord(last.Target))}
		}
	}
	if j.state.Started++; j.state.Barren == "" {
		j.state.Barren = whyNoPage(start, last)
	}
	return nil
}

// shellWord quotes a URL that a server chose, so that the command which names it is safe to paste.
func shellWord(u site.URL) string {
	if !strings.ContainsAny(string(u), "!$&'()*;?[\\]^`{|}") {
		return string(u)
	}
	return "'" + strings.ReplaceAll(string(u), "'", "%27") + "'"
}

// whyNoPage is "" for a record that is a page, or that leads on to another of the site's.
func whyNoPage(u site.URL, last page.Record) string {
	switch last.Outcome {
	case page.NotFound, page.Gone, page.Protected:
		return fmt.Sprintf("%s: %s", u, answered(int(last.Status)))
	case page.Disallowed:
		return fmt.Sprintf("%s is disallowed by %s", u, last.Reason)
	case page.Failed, page.Skipped:
		return fmt.Sprintf("%s: %s", u, last.Reason)
	}
	return ""
}

// takeStart gives a start's entry, and false if the start is not the site's to fetch or is done already.
func (j *Job) takeStart(u site.URL) (number, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	n, ok := j.meet(u, 0)
	if !ok {
		return 0, false
	}
	j.addStart(j.frontier.entries[n].url)
	return n, j.frontier.take(n)
}

// addStart looks only at the last few, which is where a resumed crawl would repeat one.
func (j *Job) addStart(u site.URL) {
	if starts := j.state.End.Starts; !slices.Contains(starts[max(0, len(starts)-2):], u) {
		j.state.End.Starts = append(starts, u)
	}
}

func (j *Job) visitStart(ctx context.Context, i int) (page.Record, error) {
	if i == 0 && j.state.Pages == 0 {
		if a, err := j.adopt(ctx); err != nil {
			return page.Record{}, err
		} else if a != nil {
			n, _ := j.takeStart(a.Record.URL)
			j.mu.Lock()
			j.frontier.tally(j.placer, a.Record.URL).requested++
			j.mu.Unlock()
			return j.finishStart(ctx, n, a)
		}
	}
	n, ok := j.takeStart(j.starts()[i])
	if !ok {
		return page.Record{}, nil
	}
	a, err := j.try(ctx, n)
	if err != nil {
		return page.Record{}, err
	}
	return j.finishStart(ctx, n, a)
}

// adopt requests the first start before anything is recorded, and moves the
// site to the twin that it redirects to. It gives the attempt at the start, or nil if that is out of scope.
func (j *Job) adopt(ctx context.Context) (*attempt, error) {
	visited := []site.URL{j.scope.Site.Root}
	for {
		start, where, _ := j.placer.Place(j.starts()[0])
		if where != site.Inside {
			return nil, nil
		}
		e := entry{url: start}
		if n, known := j.frontier.numbers[start]; known {
			e = j.frontier.entries[n]
		}
		a, err := j.getAs(ctx, e, start)
		if err != nil {
			return nil, err
		}
		twin := a.twin
		if a.Body != nil {
			j.find(a, func(found extract.Found) { twin = found.Refresh })
		}
		root := twin.WithTarget(j.scope.Site.Root.Path())
		if !twin.Under(j.scope.Site.Root) || slices.Contains(visited, root) {
			return j.settle(ctx, e, a)
		}
		a.release()
		visited = append(visited, root)
		j.log.Info("adopted a new address", "site", j.scope.Site.Root, "address", root)
		j.mu.Lock()
		j.moveTo(root)
		j.frontier.review(j.placer, &j.traps)
		j.mu.Unlock()
		if err := j.checkRoot(ctx); err != nil {
			return nil, err
		}
	}
}

// moveTo gives the site the address of one of its twins.
func (j *Job) moveTo(root site.URL) {
	s := &j.scope.Site
	s.Root, s.Starts = root, slices.Clone(s.Starts)
	s.Start, _ = s.Bounds().Spell(s.Start)
	for i, start := range s.Starts {
		s.Starts[i], _ = s.Bounds().Spell(start)
	}
	j.state.Root, j.placer = root, j.scope.Placer()
	j.frontier.respell(s.Bounds())
}

// finishStart records the attempt at a start. A folder with no page of its own gets a start page, if it has one.
func (j *Job) finishStart(ctx context.Context, n number, a *attempt) (page.Record, error) {
	r := &a.Record
	listing := false
	if a.Body != nil {
		j.find(a, func(found extract.Found) { listing = found.Listing })
	}
	broken := r.Status >= http.StatusBadRequest && r.Status != http.StatusTooManyRequests && r.Status != http.StatusServiceUnavailable
	if r.URL != r.URL.Parent() || !listing && !broken {
		return j.follow(ctx, n, a)
	}
	// Memory that is held across other requests could leave them waiting for it.
	body := bytes.Clone(a.Body)
	a.release()
	a.Body = body
	standIn, found, err := j.findStartPage(ctx, r.URL)
	if err != nil {
		return page.Record{}, err
	}
	if found == nil {
		return j.follow(ctx, n, a)
	}
	if listing {
		r.Outcome, r.Validators, r.Reason = page.Listing, page.Validators{}, fmt.Sprintf("a file listing; %s stands in for it", standIn)
	}
	m, _ := j.takeStart(standIn)
	last, err := j.follow(ctx, m, found)
	if err == nil {
		_, err = j.follow(ctx, n, a)
	}
	return last, err
}

// findStartPage gives the first of the start pages that exists in the folder, with the attempt at it.
func (j *Job) findStartPage(ctx context.Context, folder site.URL) (site.URL, *attempt, error) {
	for _, name := range j.scope.Site.Settings.StartPages {
		u, ok := site.Resolve(folder, "./"+name)
		if _, where, _ := j.placer.Place(u); !ok || where != site.Inside {
			continue
		}
		e := entry{url: u}
		if n, known := j.frontier.numbers[u]; known {
			e = j.frontier.entries[n]
		}
		a, err := j.get(ctx, e)
		if err != nil {
			return "", nil, err
		}
		switch outcome := a.Record.Outcome; {
		// A failure does not show that a page which we keep is gone.
		case outcome == page.Fetched, outcome == page.Unchanged, outcome == page.Failed && e.marks&kept != 0:
			return u, a, nil
		case a.trouble == noAnswer:
			return "", nil, nil
		}
		a.release()
	}
	return "", nil, nil
}

// visitOnly fetches the one page of a SinglePage job.
func (j *Job) visitOnly(ctx context.Context) error {
	j.mu.Lock()
	n, ok := j.meet(j.job.Only, 0)
	if ok = ok && j.frontier.take(n); ok {
		j.frontier.entries[n].marks |= retried
	}
	j.mu.Unlock()
	if !ok {
		return nil
	}
	last, err := j.follow(ctx, n, nil)
	if err == nil && (last.Outcome == page.Failed || last.Outcome == page.Disallowed) {
		err = ending{failure: whyNoPage(last.URL, last)}
	}
	return err
}
