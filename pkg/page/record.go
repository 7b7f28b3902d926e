// Package page answers: what do we know about a URL: its state, links and text?
// It holds plain types and their one binary form.
package page

import (
	"encoding/hex"
	"time"

	"github.com/zeebo/xxh3"

	"webindex/pkg/site"
)

// Hash identifies a body as it was served, after decompression. Zero means none.
type Hash [16]byte

// HashOf hashes a body with XXH3-128.
func HashOf(body []byte) Hash { return xxh3.Hash128(body).Bytes() }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Validators let the next crawl learn that a page is unchanged.
type Validators struct {
	ETag         string
	LastModified string // as the server wrote it
	Hash         Hash
}

// Outcome is what one attempt at a URL showed. The numbers are stored.
type Outcome uint8

// The outcomes.
const (
	Fetched          Outcome = iota + 1 // a body that we can read; the Record has its links, and a Text goes with it
	Unchanged                           // the content named by Validators.Hash still stands
	File                                // a type that we do not read, or a body that we could not: findable by URL and link text
	MovedPermanently                    // 301 or 308, to Target
	MovedTemporarily                    // 302, 303, 307 or a meta refresh, to Target
	NotFound                            // 404, and any 4xx not named below
	Gone                                // 410
	Protected                           // 401 or 403; Status tells which
	Failed                              // timeout, DNS, TLS, a cut body, 408, 429 or 5xx: says nothing about the page
	Disallowed                          // by the robots.txt line in Reason; not requested
	Skipped                             // not requested because of the trap or limit in Reason
	Listing                             // a server's file listing that a start page stands in for; neither indexed nor followed
)

// Type is a page's format, as filetype: names it: the constants below, or another file's extension.
type Type string

// The types that are read.
const (
	HTML     Type = "html"
	Plain    Type = "txt"
	Markdown Type = "md"
	PDF      Type = "pdf"
)

// Flags are what a page says of itself, and what reading it showed. The bits are stored.
type Flags uint8

// The flags of a page.
const (
	NoIndex     Flags = 1 << iota // by meta robots or X-Robots-Tag; Reason says which
	NoSnippet                     // shown without an excerpt
	Adult                         // by a rating meta tag or an RTA label
	Frameset                      // found by the text of the pages that its Frame links lead to
	ScriptShell                   // has scripts but no text
	Probe                         // a made-up URL, requested to learn how the site says "not found"; never a page
)

// Record is what one crawl learnt about one URL, apart from its text.
type Record struct {
	URL     site.URL // in the site's own spelling
	Outcome Outcome
	Status  uint16    // the HTTP status, or 0 if there was no response
	Reason  string    // in plain words, where the outcome alone does not tell
	At      time.Time // of the attempt, to the second; it dates things and orders nothing

	Validators Validators
	Modified   time.Time // when the page says that it last changed; zero if it does not
	Type       Type
	Flags      Flags
	Target     site.URL // of a redirect, or of rel=canonical on a Fetched page
	Links      []Link
}

// LinkFlags say what kind of link it is. The bits are stored.
type LinkFlags uint8

// The flags of a link.
const (
	NoFollow   LinkFlags = 1 << iota // rel=nofollow, or the page's nofollow: not fetched, reaches and confers nothing
	Unendorsed                       // rel=ugc or sponsored: followed, but confers nothing
	Navigation                       // in a menu, a page's header or footer, a comment or an excluded part
	Frame                            // of a frame or iframe
	Lender                           // in a peer's entry only: the page holds the target's text
)

// Link leads from a page to a URL, on the site or off it.
type Link struct {
	URL   site.URL
	Text  string
	Flags LinkFlags
}
