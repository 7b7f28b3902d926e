package site

import (
	"bytes"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/zeebo/xxh3"
)

// Resolve reads a link on the page at base as a browser does. It fails for
// links that are malformed, overlong or not http or https.
func Resolve(base URL, href string) (URL, bool) {
	if len(href) > 4*MaxURLLength {
		return "", false
	}
	parsed, err := whatwg.ParseRef(string(base), href)
	if err != nil {
		return "", false
	}
	return spell(parsed)
}

// Resolver is Resolve for a page's many links: plain paths skip the URL parser,
// and a URL that was seen lately costs no allocation. The zero value is ready
// after SetBase; it is not safe for concurrent use.
type Resolver struct {
	base   URL
	parent URL
	origin int // length of the scheme, host and port in base
	joined []byte
	// recent holds a URL for each hash. It is small enough for the processor's cache, and forgets without being cleared.
	recent *[recentURLs]URL
	parsed map[string]URL // by absolute href
}

const recentURLs, parsedURLs = 1 << 12, 1 << 12

// SetBase names the page whose links follow.
func (r *Resolver) SetBase(base URL) {
	r.base, r.parent, r.origin = base, base.Parent(), len(base)-len(base.Target())
	if r.recent == nil {
		r.recent, r.parsed = new([recentURLs]URL), map[string]URL{}
	}
}

// Resolve gives what the function Resolve gives for the base and href.
func (r *Resolver) Resolve(href []byte) (URL, bool) {
	if hash := bytes.IndexByte(href, '#'); hash == 0 {
		return r.base, true
	} else if hash > 0 && href[hash-1] > ' ' {
		href = href[:hash]
	}
	if root, absolute := rootLength(href); absolute {
		if root > 0 && isPlainPath(href[root:]) {
			if folder := r.parse(href[:root]); folder != "" && len(folder)+len(href)-root <= MaxURLLength {
				return r.join(string(folder), href[root:]), true
			}
		}
		u := r.parse(href)
		return u, u != ""
	}
	if folder, path := r.climb(href); len(href) > 0 && len(r.parent)+len(href) <= MaxURLLength && isPlainPath(path) {
		return r.join(folder, path), true
	}
	if bytes.HasPrefix(href, []byte("mailto:")) || bytes.HasPrefix(href, []byte("javascript:")) {
		return "", false
	}
	return Resolve(r.base, string(href))
}

// rootLength reports whether href means the same on every page. If a plain
// host and a slash follow its scheme, it gives its length through that slash.
func rootLength(href []byte) (length int, absolute bool) {
	rest, absolute := bytes.CutPrefix(href, []byte("https://"))
	if !absolute {
		if rest, absolute = bytes.CutPrefix(href, []byte("http://")); !absolute {
			return 0, false
		}
	}
	for i, c := range rest {
		if c == '/' && i > 0 {
			return len(href) - len(rest) + i + 1, true
		} else if !unreserved(c) && c != ':' {
			break
		}
	}
	return 0, true
}

// parse resolves an absolute href, or gives "".
func (r *Resolver) parse(href []byte) URL {
	u, known := r.parsed[string(href)]
	if known {
		return u
	}
	text := string(href)
	if resolved, ok := Resolve("", text); ok {
		u = resolved
	}
	if len(r.parsed) >= parsedURLs {
		clear(r.parsed)
	}
	if len(text) <= 512 {
		r.parsed[text] = u
	}
	return u
}

// climb applies the slash and the "../" that start a relative href.
func (r *Resolver) climb(href []byte) (folder string, rest []byte) {
	folder = string(r.parent)
	if len(href) > 0 && href[0] == '/' {
		folder, href = folder[:r.origin+1], href[1:]
	}
	for len(href) >= 3 && string(href[:3]) == "../" {
		href = href[3:]
		if len(folder) > r.origin+1 {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	return folder, href
}

// The kinds of byte in a path; slashByte, shifted left, is notAfterSlash.
const (
	slashByte = 1 << iota
	notAfterSlash
	oddByte
)

var pathBytes = func() (kinds [256]uint8) {
	for c := range kinds {
		if !unreserved(byte(c)) {
			kinds[c] = oddByte
		}
	}
	kinds['/'], kinds['.'] = slashByte|notAfterSlash, notAfterSlash
	return kinds
}()

// isPlainPath reports whether a path is names of unreserved characters, of which none starts with a dot.
func isPlainPath(path []byte) bool {
	var faults uint8
	previous := uint8(slashByte)
	for _, c := range path {
		kind := pathBytes[c]
		faults |= kind & (previous&slashByte<<1 | oddByte)
		previous = kind
	}
	return faults == 0
}

func (r *Resolver) join(folder string, path []byte) URL {
	r.joined = append(append(r.joined[:0], folder...), path...)
	u := &r.recent[xxh3.Hash(r.joined)%recentURLs]
	if string(*u) != string(r.joined) {
		*u = URL(r.joined)
	}
	return *u
}
