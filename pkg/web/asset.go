package web

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strings"
	"sync"
	"time"

	"webindex/pkg/page"
)

// asset is a file that is served from memory.
type asset struct {
	mediaType string
	version   string
	plain     []byte
	zipped    func() []byte
}

func newAsset(mediaType, content string) *asset {
	a := &asset{mediaType: mediaType, plain: []byte(content)}
	a.version = page.HashOf(a.plain).String()[:12]
	a.zipped = sync.OnceValue(func() []byte {
		var out bytes.Buffer
		zipper := gzip.NewWriter(&out)
		_, _ = zipper.Write(a.plain) // a buffer takes everything
		_ = zipper.Close()
		return out.Bytes()
	})
	return a
}

func (a *asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header, body := w.Header(), a.plain
	header.Set("Content-Type", a.mediaType)
	header.Set("ETag", `W/"`+a.version+`"`)
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cross-Origin-Resource-Policy", "cross-origin") // other sites load the widget
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; sandbox")
	header.Set("Cache-Control", "max-age=3600")
	if r.URL.Query().Get("v") == a.version {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && len(a.zipped()) < len(body) {
		header.Set("Content-Encoding", "gzip")
		body = a.zipped()
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
