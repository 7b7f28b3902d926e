package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"webindex/pkg/site"
)

const (
	maxCookies      = 200 // names in a crawl; later ones are ignored
	maxCookieSize   = 4096
	maxCookieHeader = 7000 // servers refuse a longer one
)

// Jar keeps one crawl's cookies. The zero value is ready; it is safe for concurrent use.
type Jar struct {
	mu    sync.Mutex
	jar   *cookiejar.Jar
	names map[string]bool
}

func (j *Jar) keep(u site.URL, answer *http.Response) {
	if answer.Header["Set-Cookie"] == nil {
		return
	}
	parsed, err := url.Parse(string(u))
	if err != nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.jar == nil {
		j.jar, _ = cookiejar.New(nil) // never fails
		j.names = map[string]bool{}
	}
	for _, cookie := range answer.Cookies() {
		name := strings.Join([]string{cookie.Name, u.Hostname(), cookie.Domain, cookie.Path}, ";")
		if cookie.Path == "" {
			name += u.Parent().Path()
		}
		if len(cookie.Raw) <= maxCookieSize && (j.names[name] || len(j.names) < maxCookies) {
			j.names[name] = true
			j.jar.SetCookies(parsed, []*http.Cookie{cookie})
		}
	}
}

func (j *Jar) header(u site.URL) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.jar == nil {
		return ""
	}
	parsed, err := url.Parse(string(u))
	if err != nil {
		return ""
	}
	var pairs []string
	size := 0
	for _, cookie := range j.jar.Cookies(parsed) {
		pair := cookie.String()
		if size += len(pair) + len("; "); size <= maxCookieHeader {
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, "; ")
}

// Has reports whether a request for u would carry a cookie.
func (j *Jar) Has(u site.URL) bool { return j.header(u) != "" }
