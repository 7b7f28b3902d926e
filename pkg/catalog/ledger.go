package catalog

import (
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// ledger is what is stored of a site as a whole.
type ledger struct {
	Scope site.Scope `json:"scope"`
	Summary

	// Runs are the crawls since Closed, the last complete one. Whole is the last whole crawl that has begun.
	Runs   []run  `json:"runs,omitempty"`
	Closed uint32 `json:"closed,omitempty"`
	Whole  uint32 `json:"whole,omitempty"`
	// Calm says that nothing has changed since a complete crawl left nothing waiting, so that settling can change nothing.
	Calm bool `json:"calm,omitempty"`

	// Probed is when the site last showed how it says "not found", by a real 404 or to made-up URLs.
	Probed time.Time   `json:"probed,omitzero"`
	Soft   softAnswers `json:"soft,omitzero"`

	SitemapFailing time.Time `json:"sitemap_failing,omitzero"`

	// Signed is the origin's revision, once a peer has sent the site.
	Signed []byte `json:"signed,omitempty"`

	// Linkage is a hash of all that link text and importance come from.
	Linkage uint64 `json:"linkage,omitempty"`
}

// run is a crawl's progress through the catalog.
type run struct {
	Crawl   uint32    `json:"crawl"`
	Parts   []uint32  `json:"parts,omitempty"` // that were applied, in order
	Ended   bool      `json:"ended,omitempty"`
	Gap     bool      `json:"gap,omitempty"` // something is missing, so the crawl cannot be complete
	Real404 bool      `json:"real_404,omitempty"`
	Probed  bool      `json:"probed,omitempty"`
	Started time.Time `json:"started"`
	Pages   int       `json:"pages"`
	Words   int64     `json:"words"`
}

// Summary is a site in figures.
type Summary struct {
	States  map[page.State]int `json:"states"`
	History []CrawlCount       `json:"history,omitempty"` // oldest first
	Hold    *Hold              `json:"hold,omitempty"`
}

// CrawlCount is how many pages were indexed when a crawl had ended.
type CrawlCount struct {
	Crawl    uint32    `json:"crawl"`
	Finished time.Time `json:"finished"`
	Pages    int       `json:"pages"`
	Complete bool      `json:"complete"`
	Failed   bool      `json:"failed,omitempty"`
}

// Hold is a mass removal that waits for the operator, or for a crawl a day later that sees the same.
type Hold struct {
	First    uint32    `json:"first"` // the crawl that first saw it
	Crawl    uint32    `json:"crawl"` // the last that did
	Since    time.Time `json:"since"`
	Pages    int       `json:"pages"` // that would go
	Of       int       `json:"of"`
	Complete bool      `json:"complete,omitempty"` // a complete crawl saw it, so lost links count
}

func readLedger(r pebble.Reader, id site.ID) (l ledger, found bool, err error) {
	data, err := get(r, partKey(id, ledgerPart))
	if data == nil {
		return l, false, err
	}
	return l, true, decodeJSON(data, &l)
}

func (l *ledger) run(crawl uint32) *run {
	if i := slices.IndexFunc(l.Runs, func(r run) bool { return r.Crawl == crawl }); i >= 0 {
		return &l.Runs[i]
	}
	return nil
}

// applied reports whether a part is a replay, or comes of a crawl that a later whole crawl has superseded.
func (l *ledger) applied(h spool.Header) bool {
	if h.Crawl <= l.Closed || h.Mode == spool.WholeCrawl && h.Crawl < l.Whole {
		return true
	}
	r := l.run(h.Crawl)
	return r != nil && (r.Ended || len(r.Parts) > 0 && h.Part <= r.Parts[len(r.Parts)-1])
}

// maxRuns is how many crawls are remembered between complete ones. A replay of an older one overwrites nothing newer.
const maxRuns = 32

// begin notes that a part is being applied, and gives its crawl.
func (l *ledger) begin(h spool.Header) *run {
	if h.Mode == spool.WholeCrawl {
		l.Whole = h.Crawl
	}
	if l.run(h.Crawl) == nil {
		if len(l.Runs) >= maxRuns {
			oldest := slices.IndexFunc(l.Runs, func(r run) bool { return r.Crawl != l.Whole })
			l.Runs = slices.Delete(l.Runs, oldest, oldest+1)
		}
		l.Runs = append(l.Runs, run{Crawl: h.Crawl, Started: time.Now().UTC()})
	}
	r := l.run(h.Crawl)
	r.Gap = r.Gap || h.After != 0 && !slices.Contains(r.Parts, h.After)
	r.Parts = append(r.Parts, h.Part)
	return r
}
