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

	// Runs are the crawls that may still send parts; Closed is the number up to which none may.
	Runs   []run  `json:"runs,omitempty"`
	Closed uint32 `json:"closed,omitempty"`

	// Probed is when the site last showed how it says "not found", by a real 404 or to made-up URLs.
	Probed time.Time `json:"probed,omitzero"`
	// SoftTexts are the likenesses of the pages, and SoftTargets the addresses of the redirects, that made-up URLs got.
	SoftTexts   []uint64  `json:"soft_texts,omitempty"`
	SoftTargets []address `json:"soft_targets,omitempty"`

	SitemapFailing time.Time `json:"sitemap_failing,omitzero"`

	// Digest sums up the searchable URLs, text and links; Linkage all that link text and importance come from.
	Digest  digest `json:"digest,omitzero"`
	Linkage uint64 `json:"linkage,omitempty"`
}

// run is a crawl's progress through the catalog.
type run struct {
	Crawl   uint32    `json:"crawl"`
	Part    uint32    `json:"part"`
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
func (l *ledger) applied(stamp spool.Stamp) bool {
	r := l.run(stamp.Crawl)
	return stamp.Crawl <= l.Closed || r != nil && (r.Ended || stamp.Part <= r.Part)
}
