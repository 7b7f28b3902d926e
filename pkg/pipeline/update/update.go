// Package update is the stage that merges .update files into the catalog.
//
// Its commit order: the catalog commits and publishes, with a note of what the
// small databases must hear; they hear it, as absolute values; only then are
// the files deleted. After a kill at any point the next run publishes what was
// committed, pays what is noted, and drops the files as replays.
package update

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/program"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const (
	// While files keep coming they are published every shortestRound, or so
	// seldom that publishing, whose cost grows with the sites in hand, takes one part in roundsPerPublish.
	shortestRound    = 15 * time.Second
	roundsPerPublish = 10
	// quiet is how long a following stage waits for another file before it publishes.
	quiet = 750 * time.Millisecond
	// A pass reads the whole host database, so a following stage lets files gather this long for each thousand sites.
	gathering = 100 * time.Millisecond
)

// Stage merges the updates of one spool.
type Stage struct {
	home     *home.Home
	spool    spool.Spool
	log      *slog.Logger
	problem  func(error)
	maxFiles int

	writer  *catalog.Writer // nil while another update may run
	roster  *hostdb.Roster
	started bool
	rebuild bool
	refused map[spool.Name]bool // from a newer release; they stay, and are named once

	claims      map[spool.Name]spool.Claim // applied, and not yet published
	progress    map[site.ID]*spool.Progress
	since, last time.Time // when the first and the last of those were applied
	followed    time.Time // when the host database was last read
	publishing  time.Duration
	files       int
	unparsed    int // dumps, when the spool was last listed
}

// New sets the stage up; problem is told of each file or site that needs the operator while the others go on.
func New(h *home.Home, s spool.Spool, log *slog.Logger, problem func(error)) *Stage {
	return &Stage{
		home: h, spool: s, log: log, problem: problem, maxFiles: filesAtOnce(h),
		refused: map[spool.Name]bool{}, claims: map[spool.Name]spool.Claim{}, progress: map[site.ID]*spool.Progress{},
	}
}

// filesAtOnce is how many files are published together. Each keeps a file handle until then, or a claim that a broker must hear renewed.
func filesAtOnce(h *home.Home) int {
	const fewest, most = 800, 5000
	if h.Settings.Spool.URL != "" {
		return fewest
	}
	return min(max(program.FileLimit()/2, fewest), most)
}

// Merged is how many files have been merged and published.
func (s *Stage) Merged() int { return s.files }

// Close drops what was not published; its files stay in the spool.
func (s *Stage) Close() error {
	for _, claim := range s.claims {
		claim.Release()
	}
	clear(s.claims)
	clear(s.progress)
	if s.writer == nil {
		return nil
	}
	defer func() { s.writer = nil }()
	return s.writer.Close()
}

// Rebuild makes the next pass index all stored text again, and drop the sites that the host database does not know.
func (s *Stage) Rebuild() { s.rebuild, s.started = true, false }

// Pass applies the files that are ready. The first pass also applies removals,
// blocks and settings. With last set, all is published when it returns; else
// that waits for a quiet moment.
func (s *Stage) Pass(ctx context.Context, last bool) (worked bool, err error) {
	if worked, err = s.pass(ctx, last); err == nil && last {
		err = s.makeUp(ctx)
	}
	return worked, err
}

func (s *Stage) pass(ctx context.Context, last bool) (worked bool, err error) {
	if !last && len(s.claims) > 0 && time.Since(s.followed) < time.Duration(len(s.roster.Hosts)/1000)*gathering {
		return false, nil
	}
	names, err := s.ready(ctx)
	if err == nil && s.writer == nil && (len(names) > 0 || !s.started) {
		// Another update may take some while this one waits its turn.
		if err = s.open(ctx); err == nil {
			names, err = s.ready(ctx)
		}
	}
	if err != nil || s.writer == nil {
		return false, err
	}
	if len(names) > 0 || !s.started {
		if err := s.follow(ctx, names...); err != nil {
			return false, err
		}
	}
	if err := s.takeAll(ctx, names); errors.Is(err, errSpoilt) {
		s.started = false
		if err := s.Close(); err != nil {
			return false, err
		}
		return s.pass(ctx, last)
	} else if err != nil {
		return false, err
	}
	if last || len(s.claims) == 0 || len(names) == 0 && s.lulls() {
		if err = s.publish(ctx); err == nil {
			err = s.Close()
		}
	}
	return len(names) > 0 && len(s.claims) > 0, err
}

// lulls reports whether files have stopped coming. While dumps wait to be parsed they have not, for up to a round.
// A crawl that goes on will send more, so its pauses do not bring publishing above its share of the time.
func (s *Stage) lulls() bool {
	round := time.Since(s.since)
	if time.Since(s.last) < quiet || s.unparsed > 0 && round < shortestRound {
		return false
	}
	for _, p := range s.progress {
		if !p.Done {
			return round >= roundsPerPublish*s.publishing
		}
	}
	return true
}

// ready lists the updates that no earlier file of their site holds back. Dumps
// are listed first, since parse publishes an update before it deletes the dump.
func (s *Stage) ready(ctx context.Context) ([]spool.Name, error) {
	dumps, err := s.spool.List(ctx, spool.Dump)
	if err != nil {
		return nil, err
	}
	s.unparsed = len(dumps)
	updates, err := s.spool.List(ctx, spool.Update)
	earliest := map[site.ID]spool.Stamp{}
	for _, name := range slices.Backward(dumps) {
		earliest[name.Site] = name.Stamp
	}
	return slices.DeleteFunc(updates, func(name spool.Name) bool {
		stamp, waits := earliest[name.Site]
		if waits = waits && stamp.Compare(name.Stamp) < 0; !waits && s.refused[name] {
			earliest[name.Site], waits = name.Stamp, true
		}
		return waits || s.claims[name] != nil
	}), err
}

func (s *Stage) open(ctx context.Context) (err error) {
	if s.writer, err = catalog.OpenWriter(ctx, s.home); err != nil {
		return err
	}
	if damage := s.writer.Mended(); damage != nil {
		s.problem(fmt.Errorf("%w; it is mended, and nothing is lost", damage))
	}
	return s.pay(ctx)
}

// follow reads the host database. Files are listed before that, so it knows each one's site unless that was removed.
func (s *Stage) follow(ctx context.Context, listed ...spool.Name) error {
	if err := s.readRoster(ctx, listed...); err != nil {
		return err
	}
	s.followed = time.Now()
	if err := s.writer.Follow(s.roster); err != nil || s.started {
		return err
	}
	s.started = true
	for _, unlisted := range s.writer.Unlisted() {
		if s.rebuild {
			s.writer.Remove(unlisted.ID)
		} else {
			s.problem(fmt.Errorf("%s is in the catalog but not in the host database; restore that from a backup, or drop the site's pages with: update rebuild", unlisted.Root))
		}
	}
	if s.rebuild {
		s.writer.Rebuild()
	}
	return errors.Join(s.noteLost(ctx), s.writer.Prune(), s.spool.Sweep(ctx))
}

func (s *Stage) readRoster(ctx context.Context, listed ...spool.Name) error {
	return hostdb.With(ctx, s.home, func(db *hostdb.Hosts) (err error) {
		if err = db.CheckSpool(listed); err == nil {
			s.roster, err = db.Roster()
		}
		return err
	})
}

func (s *Stage) takeAll(ctx context.Context, names []spool.Name) error {
	stalled := map[site.ID]bool{}
	for _, name := range names {
		if stalled[name.Site] {
			continue
		}
		taken, err := s.take(ctx, name)
		stalled[name.Site] = !taken
		if err == nil && (len(s.claims) >= s.maxFiles || len(s.claims) > 0 && time.Since(s.since) >= max(shortestRound, roundsPerPublish*s.publishing)) {
			if err = s.publish(ctx); err == nil {
				err = s.follow(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// errSpoilt means that a file proved damaged after some of it was applied. It is set aside, and the others start over.
var errSpoilt = errors.New("a damaged file was applied in part")

// take applies one file, and reports whether its site's later files may follow.
func (s *Stage) take(ctx context.Context, name spool.Name) (bool, error) {
	claim, err := s.spool.Claim(ctx, name)
	if errors.Is(err, spool.ErrGone) || errors.Is(err, spool.ErrBusy) {
		return errors.Is(err, spool.ErrGone), nil
	} else if err != nil {
		return false, err
	}
	in, err := spool.OpenUpdate(ctx, s.spool, name.Stamp)
	if err != nil {
		return s.reject(name, claim, err)
	}
	progress, err := s.writer.Apply(in)
	if err = errors.Join(err, in.Close()); errors.Is(err, catalog.ErrInput) {
		if _, err = s.reject(name, claim, err); err == nil {
			err = errSpoilt
		}
	}
	if err != nil {
		claim.Release()
		return false, err
	}
	if s.last = time.Now(); len(s.claims) == 0 {
		s.since = s.last
	}
	if s.claims[name] = claim; progress == nil {
		s.log.Info("dropped a file that is a replay, superseded, or of a removed site", "file", name.String())
		return true, nil
	}
	s.progress[name.Site] = progress
	s.log.Info("merged", "file", name.String(), "site", progress.Root, "urls", progress.Pages)
	return true, nil
}

// reject deals with a file that cannot be read.
func (s *Stage) reject(name spool.Name, claim spool.Claim, why error) (bool, error) {
	defer claim.Release()
	switch {
	case errors.Is(why, codec.ErrNewer):
		s.refused[name] = true
		s.problem(why)
		return false, nil
	case errors.Is(why, codec.ErrCorrupt):
		s.problem(fmt.Errorf("%w; %s is set aside in spool/failed/", why, name))
		return true, claim.Fail(why)
	}
	return false, fmt.Errorf("%s: %w", name, why)
}

// deletionsAtOnce lets the file system sync many deletions together.
const deletionsAtOnce = 16

func (s *Stage) publish(ctx context.Context) error {
	began := time.Now()
	if err := s.writer.Publish(); err != nil {
		return err
	}
	if err := s.pay(ctx); err != nil {
		return err
	}
	s.publishing = time.Since(began)
	var group errgroup.Group
	group.SetLimit(deletionsAtOnce)
	for _, p := range s.progress {
		p.At = time.Now().UTC()
		group.Go(func() error {
			_ = s.spool.Report(ctx, *p) // it is only for display
			return nil
		})
	}
	for _, claim := range s.claims {
		group.Go(func() error {
			if err := claim.Done(); !errors.Is(err, spool.ErrLost) {
				return err
			}
			return nil // a claim lapses while a broker elects a leader; the file is then dropped as a replay
		})
	}
	err := group.Wait()
	s.files += len(s.claims)
	clear(s.claims)
	clear(s.progress)
	return err
}
