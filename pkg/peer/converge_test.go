package peer_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/page"
	"webindex/pkg/session"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

var paths = []string{"a", "b", "c", "d", "e", "_f", "_g"}

func drawLeaf(t *rapid.T, was leaf) leaf {
	path := rapid.SampledFrom(paths)
	l := article(rapid.SliceOfN(rapid.IntRange(0, 5), 1, 3).Draw(t, "paragraphs")...)
	l.links = rapid.SliceOfN(rapid.SampledFrom(append(paths, "http://other.test/", "/outside")), 0, 3).Draw(t, "links")
	switch rapid.IntRange(0, 11).Draw(t, "kind") {
	case 0, 1, 2:
		l.paragraphs = append(slices.Clone(was.paragraphs), l.paragraphs[0])
	case 3:
		return leaf{outcome: page.File}
	case 4:
		return leaf{outcome: page.MovedPermanently, target: path.Draw(t, "target")}
	case 5:
		return leaf{outcome: page.MovedTemporarily, target: path.Draw(t, "target")}
	case 6:
		return leaf{outcome: page.NotFound}
	case 7:
		l.target = path.Draw(t, "canonical")
	case 8:
		l.flags = rapid.SampledFrom([]page.Flags{page.NoIndex, page.Adult, page.NoSnippet, page.Frameset}).Draw(t, "flags")
	}
	return l
}

// keepFiles gives what puts the spool's files of some kinds back, as if a program had been killed before it deleted them.
func (s *server) keepFiles(kinds ...spool.Kind) (putBack func()) {
	files := map[string][]byte{}
	for _, kind := range kinds {
		for _, name := range s.waiting(kind) {
			path := filepath.Join(s.home.Spool(), name.String())
			data, err := os.ReadFile(path)
			s.must(err)
			files[path] = data
		}
	}
	return func() {
		for path, data := range files {
			s.must(os.WriteFile(path, data, 0o600))
		}
	}
}

// damage flips a bit in a waiting file.
func (s *server) damage(kind spool.Kind, at int) {
	if names := s.waiting(kind); len(names) > 0 {
		path := filepath.Join(s.home.Spool(), names[0].String())
		data, err := os.ReadFile(path)
		s.must(err)
		data[at%len(data)] ^= 1
		s.must(os.WriteFile(path, data, 0o600))
	}
}

// After any history of edits, pulls and faults, a peer that has caught up holds
// the same pages and text as the origin, but for pages blocked on the way.
func TestPeersThatCatchUpHoldWhatTheOriginHolds(t *testing.T) {
	session.Property(t, 8, func(t *rapid.T) {
		a, b, c := newServer(t, "a"), newServer(t, "b"), newServer(t, "c")
		a.feeds(b)
		b.feeds(c)
		c.feeds(a, b)
		all, blocked := pages{}, map[*server]map[string]bool{b: {}, c: {}}
		edit := func(most int) {
			for range rapid.IntRange(1, most).Draw(t, "edits") {
				path := rapid.SampledFrom(paths).Draw(t, "path")
				all[path] = drawLeaf(t, all[path])
			}
			a.crawl(root, all)
		}
		edit(12)
		restore := a.backUp()
		for range rapid.IntRange(8, 16).Draw(t, "rounds") {
			s := rapid.SampledFrom([]*server{b, c, b}).Draw(t, "server")
			switch rapid.IntRange(0, 11).Draw(t, "event") {
			case 0:
				path := rapid.SampledFrom(paths).Draw(t, "blocked")
				if blocked[s][path] = !blocked[s][path]; !blocked[s][path] {
					delete(blocked[s], path)
				}
				s.block(root+site.URL(path), blocked[s][path])
			case 1:
				restore()
			case 2:
				if a.host(root) != nil {
					a.remove(root)
				}
			case 3:
				a.pull()
			default:
				edit(4)
			}
			s.pullWith(s.puller(rapid.SampledFrom([]int64{uncut, uncut, uncut, 2600, 3500}).Draw(t, "cut")))
			kinds := []spool.Kind{spool.PartialUpdate, spool.PartialExcerpt, spool.Update, spool.Excerpt}
			fault, putBack := rapid.IntRange(0, 11).Draw(t, "fault"), s.keepFiles(kinds...)
			if fault == 0 {
				continue
			} else if fault <= 2 {
				s.damage(kinds[fault-1], rapid.IntRange(0, 1<<16).Draw(t, "bit"))
			}
			if s.merge(); fault == 3 {
				s.damage(spool.Excerpt, 1000)
			}
			if fault != 4 && fault != 5 {
				s.update()
			}
			if fault == 5 || fault == 6 {
				putBack()
			}
		}
		// What waits is applied first; then one pull reminds the origin, and one more fetches.
		for _, s := range []*server{b, c} {
			s.merge()
			s.update()
		}
		for _, s := range []*server{b, c, b, c} {
			s.sync()
		}
		b.mirrors(a, slices.Collect(maps.Keys(blocked[b]))...)
		c.mirrors(a, slices.Concat(slices.Collect(maps.Keys(blocked[b])), slices.Collect(maps.Keys(blocked[c])))...)
		for _, s := range []*server{a, b, c} {
			if result := s.pull(); result.story != "" {
				t.Fatalf("the ring does not come to rest at %s:\n%s", s.name, result.story)
			}
		}
	})
}
