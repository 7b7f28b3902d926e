package console

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const (
	tokenCookie = "webindex-console"
	maxFormSize = 1 << 20
	policy      = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
)

func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

func (c *Console) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(c.token)) == 1
}

// guard lets through only requests that name a loopback host, bring the token's
// cookie and, if they change anything, come from the console's own pages.
func (c *Console) guard(pages http.Handler) http.Handler {
	pages = http.MaxBytesHandler(http.StripPrefix(strings.TrimSuffix(c.base, "/"), pages), maxFormSize)
	pages = http.NewCrossOriginProtection().Handler(pages)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		cookie, err := r.Cookie(tokenCookie)
		switch {
		case !loopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "The console answers only as localhost or a loopback address.", http.StatusForbidden)
		case assets[r.URL.Path] != nil:
			assets[r.URL.Path].ServeHTTP(w, r)
		case r.Method == http.MethodGet && c.isToken(r.URL.Query().Get("token")):
			c.setCookie(w, tokenCookie, c.token, 0)
			http.Redirect(w, r, c.base, http.StatusSeeOther)
		case err != nil || !c.isToken(cookie.Value) || !strings.HasPrefix(r.URL.Path, c.base):
			c.render(w, http.StatusUnauthorized, &screen{template: "locked", Title: "Locked"})
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

func (c *Console) setCookie(w http.ResponseWriter, name, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: c.base, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
