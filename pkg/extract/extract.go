// Package extract answers: which text and links do these bytes hold?
//
// A Reader gives all that a page says. A Finder gives only the links to follow,
// by the same rules and several times faster. The PDF engine is a package of
// its own, so that a program which only finds links does not carry it.
package extract

import (
	"fmt"
	"net/http"

	"github.com/zeebo/xxh3"

	"webindex/pkg/site"
)

// version rises with every change that reads some page differently.
const version = 1

// Response is a successful answer to a request.
type Response struct {
	URL    site.URL
	Header http.Header
	Body   []byte // decompressed; never changed, and no result points into it
}

// Reading is the fingerprint of the extractor and of the settings that change
// what it makes of a page. Under another fingerprint, unchanged pages must be read again.
func Reading(scope site.Scope) uint64 {
	s := &scope.Site.Settings
	return xxh3.Hash(fmt.Appendf(nil, "%d %t %q %q %q", version, s.CommentLinks, s.IncludeSelectors, s.ExcludeSelectors, s.ExcerptStart))
}
