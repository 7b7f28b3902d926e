// Package dump answers: how is a crawl written to, and read from, WARC?
//
// A dump is a WARC 1.1 file with these records:
//
//	warcinfo   webindex-version, and webindex-header: the spool.Header as JSON
//	response   a response. Its body is decompressed, and its headers say so and hold no cookies.
//	           One whose body was not fetched is marked WARC-Truncated.
//	revisit    an unchanged page; Webindex-Hash names the content that it confirms
//	metadata   a URL that got no response
//	metadata   the seal, always last: webindex-end, the spool.End as JSON, if the
//	           crawl ends here; Webindex-Seal is the CRC-32C of all bytes before that
//	           field and of the record's block
//
// What the crawler concluded about a URL stands in the fields Webindex-Outcome,
// -Status, -Reason, -Target, -Type, -Flags, -ETag, -Last-Modified and -Hash; texts are quoted as in Go.
package dump

import (
	"hash/crc32"
	"net/http"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// FormatVersion is the version of the dumps that this release writes.
const FormatVersion = 1

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Capture is one attempt at a URL.
type Capture struct {
	// Record is what the crawler concluded. It has no links; parse finds those in a Fetched body.
	Record page.Record
	Header http.Header // nil if there was no response
	Body   []byte      // decompressed; only a Fetched capture has one
}

var outcomeNames = [...]string{
	page.Fetched: "fetched", page.Unchanged: "unchanged", page.File: "file",
	page.MovedPermanently: "moved-permanently", page.MovedTemporarily: "moved-temporarily",
	page.NotFound: "not-found", page.Gone: "gone", page.Protected: "protected", page.Failed: "failed",
	page.Disallowed: "disallowed", page.Skipped: "skipped", page.Listing: "listing",
}

// Classify gives the record that a response's status and headers make. The
// caller adds the hash to a Fetched or Unchanged one.
func Classify(u site.URL, status int, header http.Header, at time.Time) page.Record {
	record := page.Record{URL: u, Status: uint16(status), At: at.UTC().Truncate(time.Second), Outcome: outcomeOf(status)}
	switch record.Outcome {
	case page.Fetched, page.Unchanged:
		record.Validators = page.Validators{ETag: header.Get("Etag"), LastModified: header.Get("Last-Modified")}
	case page.MovedPermanently, page.MovedTemporarily:
		location := header.Get("Location")
		target, ok := site.Resolve(u, location)
		if record.Target = target; !ok || location == "" {
			record.Outcome, record.Target, record.Reason = page.Failed, "", "it redirects to no valid web address"
		}
	}
	return record
}

func outcomeOf(status int) page.Outcome {
	switch status {
	case http.StatusNotModified:
		return page.Unchanged
	case http.StatusMovedPermanently, http.StatusPermanentRedirect:
		return page.MovedPermanently
	case http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect:
		return page.MovedTemporarily
	case http.StatusUnauthorized, http.StatusForbidden:
		return page.Protected
	case http.StatusGone:
		return page.Gone
	case http.StatusAccepted, http.StatusPartialContent, http.StatusProxyAuthRequired, http.StatusRequestTimeout,
		http.StatusMisdirectedRequest, http.StatusTooEarly, http.StatusTooManyRequests:
		return page.Failed
	}
	switch status / 100 {
	case 2:
		return page.Fetched
	case 4:
		return page.NotFound
	}
	return page.Failed
}
