package catalog

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// probeInterval is how long a site's way of saying "not found" is taken to last.
const probeInterval = 30 * 24 * time.Hour

// Known lists what a crawl of the site must visit, shallowest first: each URL
// that roots or followable links lead to, or whose text is kept. The scope is
// the one now in force, so that a lifted block or exclusion takes effect at
// once. Validators come only with content that was read under this fingerprint.
func (s *Snapshot) Known(scope site.Scope, reading uint64) iter.Seq2[spool.Known, error] {
	return func(yield func(spool.Known, error) bool) {
		g, err := s.graph(scope.Site.ID)
		if err != nil {
			yield(spool.Known{}, err)
			return
		}
		var nodes []*node
		for n := range g.all() {
			if n.depth > 0 || n.keepsText() {
				nodes = append(nodes, n)
			}
		}
		slices.SortFunc(nodes, func(a, b *node) int {
			return cmp.Or(cmp.Compare(a.depth-1, b.depth-1), cmp.Compare(a.address, b.address))
		})
		placer, depth := scope.Placer(), 0
		for _, n := range nodes {
			u, where, _ := placer.Place(g.url(n.address))
			if where != site.Inside {
				continue
			}
			depth = max(depth, int(n.depth%strayDepth)-1)
			known := spool.Known{URL: u, Depth: depth, Kept: n.keepsText()}
			// A noindex header can go while the body stays, so such a page is fetched in full.
			if v := &n.latest; v.outcome == page.Skipped {
				known.Skipped = v.fetched().Reason
			} else if (v.outcome == page.Fetched || v.outcome == page.File) && v.reading == reading && v.flags&page.NoIndex == 0 {
				known.Validators = v.fetched().Validators
			}
			if !yield(known, nil) {
				return
			}
		}
	}
}

func (n *node) keepsText() bool { return n.shown != 0 || n.latest.entry != 0 }

// WantsProbe reports whether the site's next crawl should ask for made-up URLs:
// in 30 days it has neither shown a real 404 nor been asked.
func (s *Snapshot) WantsProbe(id site.ID, now time.Time) (bool, error) {
	l, _, err := readLedger(s.db, id)
	return now.Sub(l.Probed).Abs() >= probeInterval, err
}
