// Package index answers: which pages hold these terms, and where?
//
// The index lives in a pebble database that its caller owns. Pages are written
// into immutable segments, each an ingested table; link text goes into other
// families of segments over the same page ids, so that it can be replaced alone.
// A row per page says which segment holds its current version, and what ranking
// needs to know about it. Only the rows and the list of segments are written by batch.
package index

import (
	"time"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/analysis"
	"webindex/pkg/disk"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// FirstKey starts the index's part of the database. The caller's own keys must
// all sort below it: then ingested segments overlap nothing and are never rewritten.
const FirstKey = 0xF0

// PageID names a page. Ids should be dense, from 0 or 1 up; a deleted page's may be used again.
type PageID uint32

// Document is a page or file to be found.
type Document struct {
	ID       PageID
	Site     site.ID
	URL      site.URL
	Type     page.Type
	Modified time.Time // zero if unknown
	Flags    page.Flags
	// Text is nil or empty for a file that is found by its URL and link text alone.
	Text *page.Text
}

// Family is a part of what a page is found by. Each has segments of its own. The numbers are stored.
type Family uint8

// The families.
const (
	Content    Family = iota // the page's own text and URL
	InnerLinks               // the text of links from its own site
	OuterLinks               // the text of links from other sites
	families
)

// LinkText is what some links to a page say.
type LinkText struct {
	Text  string
	Pages int // how many pages link with these words
}

// Standing is what the catalog derives about a page. The zero value is an ordinary page that nothing links to.
type Standing struct {
	// Importance is the page's share of the link graph, scaled so that the average page of its site has 1.
	Importance float32
	// Hidden keeps the text stored, but the page is never a hit.
	Hidden bool
	// Duplicate marks a page that gives way to an unmarked one with the same text, where both pass a query's filters.
	Duplicate bool
}

// Options say where and how a Writer works.
type Options struct {
	// Pebble is what the database was opened with; see PebbleOptions.
	Pebble *pebble.Options
	Disk   disk.Disk
	// Scratch is a folder of the Writer's own, on the database's file system. It is made and emptied as needed.
	Scratch  string
	Stoplist analysis.Stoplist
	// SegmentWords bounds the words that a core inverts at a time, and so memory. Zero means the default.
	SegmentWords int
}

// PebbleOptions are what a database that holds an index is opened with, for
// writing or, with ReadOnly set, for reading. The index caches its own data, so
// pebble's cache need only suit the caller's keys.
func PebbleOptions(d disk.Disk) *pebble.Options {
	options := disk.PebbleOptions(d)
	options.CacheSize = 16 << 20
	return options
}

// Stats tells where an index's space goes. Sizes are in bytes, and take in replaced pages not yet merged away.
type Stats struct {
	Pages      int   `json:"pages"`
	Replaced   int   `json:"replaced"` // old versions of pages and link text that a merge will drop
	Words      int64 `json:"words"`
	Segments   int   `json:"segments"`
	Text       int64 `json:"text"`
	Dictionary int64 `json:"dictionary"`
	Postings   int64 `json:"postings"`
	Positions  int64 `json:"positions"`
	LinkText   int64 `json:"link-text"`
	Rows       int64 `json:"rows"`
}
