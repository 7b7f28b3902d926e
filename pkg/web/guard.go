package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

// policy lets a page use this server's own files and nothing else: no inline script or style, and no framing.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

func secure(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin") // sites do not learn what was searched for
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Robots-Tag", "noindex, nofollow")
	header.Set("Cache-Control", "private, no-cache")
}

// answersTo guards against DNS rebinding, by which a stranger's page would
// become the same origin as this server. That takes a name: an address is safe.
func (s *Server) answersTo(host string) bool {
	if !s.loopback && len(s.settings.Hosts) == 0 {
		return true
	}
	u := site.URL("http://" + strings.ToLower(host) + "/")
	if _, isAddress := u.Addr(); isAddress {
		return true
	}
	name := strings.TrimSuffix(u.Hostname(), ".")
	return name == "localhost" || s.settings.URL != "" && name == site.URL(s.settings.URL).Hostname() ||
		slices.Contains(s.settings.Hosts, home.HostName(name))
}

// foreignOrigin gives the origin of the page that made the request, unless that is this server or no page at all.
func (s *Server) foreignOrigin(r *http.Request) string {
	origin := r.Header.Get("Origin")
	own := origin == "http://"+r.Host || r.Header.Get("Sec-Fetch-Site") == "same-origin" ||
		s.settings.URL != "" && origin == string(site.URL(s.settings.URL).WithTarget(""))
	if own {
		return ""
	}
	return origin
}

var errOrigin = errors.New("pages of this origin may not read search results")

// admit lets a page of another origin read the response, and gives the folders
// that its results are confined to: nil, for no confinement, if the settings grant it all.
func (f *front) admit(w http.ResponseWriter, r *http.Request) ([]site.URL, error) {
	w.Header().Add("Vary", "Origin")
	origin := f.foreignOrigin(r)
	if origin == "" {
		return nil, nil
	}
	var within []site.URL
	if !slices.Contains(f.AllowOrigins, home.AnyOrigin) && !slices.Contains(f.AllowOrigins, home.Origin(origin)) {
		root, err := site.Parse(origin)
		if err != nil || string(root) != origin+"/" {
			return nil, errOrigin
		}
		within = []site.URL{root}
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	return within, nil
}
