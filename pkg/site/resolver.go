package site

import (
	"bytes"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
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

// Resolver is Resolve for a page's many links: plain relative paths skip the
// URL parser, and a URL that was seen lately costs no allocation. The zero
// value is ready after SetBase; it is not safe for concurrent use.
type Resolver struct {
	base     URL
	parent   URL
	origin   int // length of the scheme, host and port in base
	joined   []byte
	spelling map[string]URL
}

const resolverMemory = 1 << 16

// SetBase names the page whose links follow.
func (r *Resolver) SetBase(base URL) {
	r.base, r.parent, r.origin = base, base.Parent(), len(base)-len(base.Target())
	if r.spelling == nil {
		r.spelling = map[string]URL{}
	}
}

// Resolve gives what the function Resolve gives for the base and href.
func (r *Resolver) Resolve(href []byte) (URL, bool) {
	if hash := bytes.IndexByte(href, '#'); hash == 0 {
		return r.base, true
	} else if hash > 0 && href[hash-1] > ' ' {
		href = href[:hash]
	}
	key, plain := r.join(href)
	if !plain {
		if bytes.HasPrefix(href, []byte("mailto:")) || bytes.HasPrefix(href, []byte("javascript:")) {
			return "", false
		}
		if !hasAuthority(href) {
			return Resolve(r.base, string(href))
		}
		key = href
	}
	u, known := r.spelling[string(key)]
	if !known {
		text := string(key)
		if plain {
			u = URL(text)
		} else if resolved, ok := Resolve(r.base, text); ok {
			u = resolved
		}
		if len(r.spelling) >= resolverMemory {
			clear(r.spelling)
		}
		if len(text) <= 512 {
			r.spelling[text] = u
		}
	}
	return u, u != ""
}

// hasAuthority reports whether href means the same on every page.
func hasAuthority(href []byte) bool {
	return bytes.HasPrefix(href, []byte("https://")) || bytes.HasPrefix(href, []byte("http://"))
}

// join resolves a path of unreserved characters whose dot segments all lead.
func (r *Resolver) join(href []byte) ([]byte, bool) {
	folder := string(r.parent)
	if len(href) == 0 || len(folder)+len(href) > MaxURLLength {
		return nil, false
	}
	if href[0] == '/' {
		folder, href = folder[:r.origin+1], href[1:]
	}
	for bytes.HasPrefix(href, []byte("../")) {
		href = href[3:]
		if len(folder) > r.origin+1 {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	previous := byte('/')
	for _, c := range href {
		if previous == '/' && (c == '.' || c == '/') || c != '/' && !unreserved(c) {
			return nil, false
		}
		previous = c
	}
	r.joined = append(append(r.joined[:0], folder...), href...)
	return r.joined, true
}
