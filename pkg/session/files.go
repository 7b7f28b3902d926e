package session

import (
	"bytes"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"webindex/pkg/page"
)

// Files serves a folder as an ordinary web server does, but with ETags made
// from the content, so that an edit shows even within the second.
func Files(dir string) http.Handler {
	listings := http.FileServer(http.Dir(dir))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Clean("/" + r.URL.Path)
		if strings.HasSuffix(r.URL.Path, "/") {
			name = path.Join(name, "index.html")
		}
		body, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case err == nil:
			w.Header().Set("ETag", `"`+page.HashOf(body).String()+`"`)
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
		case strings.HasSuffix(r.URL.Path, "/index.html"):
			http.NotFound(w, r)
		default:
			listings.ServeHTTP(w, r)
		}
	})
}
