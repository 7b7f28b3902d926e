package crawl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"webindex/pkg/dump"
	"webindex/pkg/spool"
)

// A part is closed when it is old or large enough. Both bounds start low and
// triple, so that the first pages are soon searchable.
const (
	firstPartAge  = 2500 * time.Millisecond
	maxPartAge    = time.Minute
	firstPartSize = 8 << 20
	maxPartSize   = 32 << 20
	// partSpacing, times the number of running jobs, is added to a part's age, so that thousands of jobs do not all write at once.
	partSpacing = 15 * time.Millisecond
)

// parts cuts a crawl's records into dumps. The job's lock guards it.
//
// A part is published before the save that covers it, so a kill between the two
// repeats that part's URLs and loses none. No part's number is used twice: each
// save reserves the next, and a run's first part waits for a save that reserves its own.
type parts struct {
	ctx  context.Context // not ended by a signal, so that the part in hand is finished
	stop context.CancelCauseFunc

	number, after uint32 // of the open or next part
	draft         spool.Draft
	writer        *dump.Writer
	age           time.Duration
	size          int64
	timer         *time.Timer
	due, closed   bool
	err           error // after which nothing more is published

	published   chan error // of the part that is on its way to the disk; that goroutine owns the fields below
	saves       saves
	reservation *save
}

// resume brings the job to where its last save left it.
func (j *Job) resume(ctx context.Context) error {
	p := &j.parts
	p.saves = saves{spool: j.crawler.spool, stamp: j.job.Stamp}
	latest, err := p.saves.load(ctx)
	if err != nil {
		return err
	}
	if latest.Serial > 0 {
		if j.state = latest.State; j.state.Root != j.scope.Site.Root {
			j.moveTo(j.state.Root)
		}
		if err := j.frontier.replay(latest.journal); err != nil {
			return err
		}
	}
	p.number, p.after = latest.Reserved+1, latest.After
	p.reservation = &save{saveHeader{After: p.after, Reserved: p.number, State: j.state}, latest.journal}
	return nil
}

func (j *Job) startParts(ctx context.Context, stop context.CancelCauseFunc) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := &j.parts
	p.ctx, p.stop, p.age, p.size = ctx, stop, firstPartAge, firstPartSize
	p.timer = time.AfterFunc(j.partAge(), func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		p.due = true
		j.cutIfDue()
	})
}

func (j *Job) partAge() time.Duration {
	return min(j.parts.age+time.Duration(j.crawler.running.Load())*partSpacing, maxPartAge)
}

func (j *Job) openPart() {
	p := &j.parts
	header := j.Header().Header
	header.Part, header.After = p.number, p.after
	if p.draft, p.err = j.crawler.spool.Create(p.ctx, header.Name(spool.Dump)); p.err == nil {
		p.writer, p.err = dump.NewWriter(p.draft, header)
	}
}

// write adds a record to the open part.
func (j *Job) write(c *dump.Capture) error {
	p := &j.parts
	if p.draft == nil && p.err == nil {
		j.openPart()
	}
	if p.err == nil {
		p.err = p.writer.Add(c)
	}
	return p.err
}

// cutIfDue must be called only where the frontier and the records agree.
func (j *Job) cutIfDue() {
	p := &j.parts
	if p.closed || p.err != nil || p.draft == nil || !p.due && p.writer.Size() < p.size {
		return
	}
	if j.cut(nil); p.err != nil {
		p.stop(p.err)
	}
	p.due, p.age, p.size = false, min(3*p.age, maxPartAge), min(3*p.size, maxPartSize)
	p.timer.Reset(j.partAge())
	j.show()
}

// awaitRoom holds the crawl up, once for each part, while the later stages are behind.
func (j *Job) awaitRoom(ctx context.Context, part uint32) error {
	j.roomMu.Lock()
	defer j.roomMu.Unlock()
	if part <= j.roomFor {
		return nil
	}
	if err := j.crawler.spool.Room(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	j.roomFor = part
	return nil
}

// cut sends the open part on its way. It waits for the one before, so that a slow disk slows the crawl.
func (j *Job) cut(end *spool.End) {
	p := &j.parts
	if p.await(); p.err == nil {
		p.err = p.writer.Close(end)
	}
	if p.err != nil {
		return
	}
	var covering *save
	if end == nil {
		now := j.state
		now.Spent += time.Since(j.resumed)
		now.End.Requests += int(j.requests.Load())
		now.End.Starts = slices.Clip(now.End.Starts)
		covering = &save{saveHeader{After: p.number, Reserved: p.number + 1, State: now}, j.frontier.journal}
	}
	draft, published := p.draft, make(chan error, 1)
	p.draft, p.writer, p.published, p.after, p.number = nil, nil, published, p.number, p.number+1
	go func() {
		j.crawler.publishers <- struct{}{}
		err := p.publish(draft, covering)
		<-j.crawler.publishers
		if err != nil {
			p.stop(err)
		}
		published <- err
	}()
}

func (p *parts) publish(draft spool.Draft, covering *save) error {
	defer draft.Discard()
	if p.reservation != nil {
		if err := p.saves.write(p.ctx, *p.reservation); err != nil {
			return err
		}
		p.reservation = nil
	}
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if err := draft.Publish(); err != nil || covering == nil {
		return err
	}
	return p.saves.write(p.ctx, *covering)
}

func (p *parts) await() {
	if p.published != nil {
		p.err, p.published = errors.Join(p.err, <-p.published), nil
	}
}

// closeParts publishes what is left; end is nil if the crawl will go on another time.
func (j *Job) closeParts(end *spool.End) error {
	p := &j.parts
	p.closed = true
	p.timer.Stop()
	if p.err == nil && p.draft == nil && end != nil {
		j.openPart()
	}
	if p.err == nil && p.draft != nil {
		j.cut(end)
	}
	if p.await(); p.draft != nil {
		p.draft.Discard()
	}
	return p.err
}
