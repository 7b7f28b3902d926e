package update_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/spool"
)

func (r *rig) waiting(want int) {
	r.Helper()
	if names, err := r.spool.List(ctx, spool.Update); err != nil || len(names) != want {
		r.Errorf("the spool holds %v (%v), want %d updates", names, err, want)
	}
}

func (r *rig) path(h spool.Header, kind spool.Kind) string {
	return filepath.Join(r.home.Spool(), h.Name(kind).String())
}

func TestReplayedAndSupersededFilesAreDropped(t *testing.T) {
	a := newSite(t)
	abandoned, h := a.header(spool.WholeCrawl), a.header(spool.WholeCrawl)
	a.write(h, nil, text("/", "first"))
	a.update()
	a.write(h, nil, text("/", "replayed"))
	a.write(abandoned, a.end(), text("/late", "superseded"))
	a.update()
	a.finds("first OR replayed OR superseded", "/")
	a.write(next(h), a.end(), text("/", "second"))
	a.write(next(next(h)), a.end(), text("/", "doubled"))
	a.update()
	a.finds("second", "/")
	if host := a.edit(nil); host.Crawl != h.Crawl || !host.Early {
		t.Errorf("a host database that is behind would give out used crawl numbers: %+v", host)
	}
	a.waiting(0)
}

func TestAFileWaitsForAnEarlierDump(t *testing.T) {
	a := newSite(t)
	h := a.header(spool.WholeCrawl)
	a.must(os.WriteFile(a.path(h, spool.Dump), nil, 0o600))
	a.write(next(h), a.end(), text("/x", "second"))
	a.add("http://b.test/").crawl(text("/", "other"))
	a.finds("second OR other", "b.test/")
	a.write(h, nil, text("/", "first", "/x"))
	a.must(os.Remove(a.path(h, spool.Dump)))
	a.update()
	a.finds("first OR second", "/", "/x")
}

func TestADamagedFileStopsOnlyItself(t *testing.T) {
	for name, damage := range map[string]func(a *fed, h spool.Header){
		"cut short": func(a *fed, h spool.Header) { a.must(os.Truncate(a.path(h, spool.Update), 200)) },
		"the wrong excerpt": func(a *fed, h spool.Header) {
			wrong, err := os.ReadFile(a.path(h, spool.Excerpt))
			a.must(err)
			a.write(h, nil, text("/", "spoilt"), text("/y", "spoilt"))
			a.must(os.WriteFile(a.path(h, spool.Excerpt), wrong, 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			b, a := r.add("http://b.test/"), r.add("http://a.test/")
			a.crawl(text("/", "home"), text("/x", "kept"))
			a.write(a.header(spool.SinglePage), a.end(), text("/x", "kept"))
			b.write(b.header(spool.WholeCrawl), b.end(), text("/", "other"))
			h := a.header(spool.WholeCrawl)
			a.write(h, nil, text("/", "spoilt"), text("/x", "spoilt"))
			damage(a, h)
			a.write(next(h), a.end())
			a.update()
			a.finds("spoilt")
			a.finds("home OR kept OR other", "/", "/x", "b.test/")
			a.waiting(0)
			if failures, _ := a.spool.Failures(ctx); len(failures) != 1 || len(a.problems) != 1 || !strings.Contains(a.problems[0], failures[0].File) {
				t.Errorf("set aside %v, and said %q", failures, a.problems)
			}
		})
	}
}

func TestALostFileMakesItsSiteDueOnce(t *testing.T) {
	a := newSite(t)
	lose := func(kind spool.Kind) (due bool) {
		h := a.header(spool.WholeCrawl)
		a.edit(func(host *hostdb.Host) { host.Crawl, host.Early = h.Crawl, false })
		a.must(os.WriteFile(a.path(h, kind), []byte("torn"), 0o600))
		if kind == spool.Dump { // as parse does
			claim, err := a.spool.Claim(ctx, h.Name(kind))
			a.must(err)
			a.must(claim.Fail(spool.ErrCorrupt))
		}
		a.update()
		return a.edit(nil).Early
	}
	got := []bool{lose(spool.Update), lose(spool.Update), lose(spool.Dump), lose(spool.Dump)}
	if want := []bool{true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("after each of four damaged crawls the site is due: %v, want %v", got, want)
	}
}

func TestASecondUpdateWaitsAndAFirstThatDiesLosesNothing(t *testing.T) {
	a := newSite(t)
	a.crawl(text("/", "old"))
	// Enough links for the batch to be committed early.
	visits := []visit{text("/", "new", "/x")}
	for i := range 4500 {
		visits[0].Links = append(visits[0].Links, text("", "", fmt.Sprintf("http://elsewhere.test/%d%s", i, strings.Repeat("x", 4000))).Links...)
	}
	a.write(a.header(spool.WholeCrawl), a.end(), append(visits, text("/x", "new too"))...)
	first := a.stage()
	_, err := first.Pass(ctx, false)
	a.must(err)
	impatient, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	if _, err := a.stage().Pass(impatient, true); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the second update gave %v", err)
	}
	a.must(first.Close())
	a.update()
	a.finds("new", "/", "/x")
	a.waiting(0)
}

func TestTheLiveStoreComesBackFromTheCheckpoint(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(2)...)
	a.must(os.RemoveAll(filepath.Join(a.home.DB("webindex_db"), "live")))
	a.write(a.header(spool.SinglePage), a.end(), text("/p2", "original too"))
	a.update()
	a.finds("original", "/", "/p0", "/p1", "/p2")
	a.must(os.WriteFile(filepath.Join(a.home.DB("webindex_db"), "current"), []byte("0000"), 0o600))
	a.update()
	a.finds("too", "/p2")
}

func TestReadersKeepTheirCheckpointAndOthersArePruned(t *testing.T) {
	a := newSite(t)
	watcher := catalog.Watch(a.home)
	defer watcher.Close()
	if a.update(); !errors.Is(third(watcher.Acquire()), catalog.ErrEmpty) {
		t.Error("an empty catalog does not say so")
	}
	var releases []func()
	var snapshots []*catalog.Snapshot
	bodies := []string{"one", "two", "three"}
	for _, body := range bodies {
		a.crawl(text("/", body))
		s, release, err := watcher.Acquire()
		a.must(err)
		snapshots, releases = append(snapshots, s), append(releases, release)
	}
	for i, s := range slices.Backward(snapshots) {
		if c, err := s.Content(a.root); err != nil || c.Text.Body != bodies[i] {
			t.Errorf("snapshot %d has %+v (%v)", i, c, err)
		}
		releases[i]()
	}
	a.update()
	if left, _ := os.ReadDir(filepath.Join(a.home.DB("webindex_db"), "checkpoints")); len(left) != 1 {
		t.Errorf("checkpoints: %v", left)
	}
}

func third(_ *catalog.Snapshot, _ func(), err error) error { return err }
