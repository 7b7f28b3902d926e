package spool

import (
	"time"

	"webindex/pkg/site"
)

// Mode says what kind of run a file comes from.
type Mode string

// The modes. Only a whole crawl can be complete.
const (
	WholeCrawl   Mode = "crawl"    // from the starts, through every link
	ChangedCrawl Mode = "changed"  // known pages only
	SinglePage   Mode = "single"   // one URL
	ForeignDump  Mode = "foreign"  // another tool's WARC
	Received     Mode = "received" // a peer's revision: its pages are taken as given, and only Gone deletes one
)

// Header heads a job, and every dump, update and excerpt that comes of it.
type Header struct {
	Stamp
	// After is the part that this one follows, or 0 for a crawl's first. A job
	// that resumes skips ahead in its numbers, so that it never gives two parts one name.
	After uint32     `json:"after,omitempty"`
	Mode  Mode       `json:"mode"`
	Scope site.Scope `json:"scope"` // after any change of address that the crawl adopted
	// Reading is the fingerprint of the settings and the extractor that pages
	// are read with. Validators are only good under the same one.
	Reading uint64 `json:"reading,string"`
	// Signed is the origin's revision that a Received update leads to.
	Signed []byte `json:"signed,omitempty"`
}

// End closes a crawl's last part.
type End struct {
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// Failure says why the site could not be crawled at all, or was given up on the way.
	Failure string `json:"failure,omitempty"`
	// Cut names the limit that stopped the crawl before it had seen everything.
	Cut string `json:"cut,omitempty"`
	// Starts are the URLs at which the crawl began, start pages that stand in for a folder among them.
	Starts []site.URL `json:"starts,omitempty"`
	// Listed are the URLs within the scope that sitemaps name.
	Listed []site.URL `json:"listed,omitempty"`
	// SitemapFailed says that a sitemap did not answer, so that Listed may lack pages.
	SitemapFailed bool `json:"sitemap_failed,omitempty"`
	// Requests is how many were made, and Delay the pause between them that the site and its robots.txt asked for.
	Requests int           `json:"requests"`
	Delay    site.Duration `json:"delay"`
}
