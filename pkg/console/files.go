package console

import (
	"embed"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"webindex/pkg/meter"
	"webindex/pkg/operate"
	"webindex/pkg/program"
	"webindex/pkg/site"
	"webindex/pkg/web"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets/console.css
	style string
	//go:embed assets/console.js
	script string
	//go:embed assets/logo.svg
	logo string
)

// assets hold nothing of the home, and are served without the token.
var assets = map[string]http.Handler{
	"/console.css": asset("text/css; charset=utf-8", web.Theme()+style),
	"/console.js":  asset("text/javascript; charset=utf-8", script),
	"/logo.svg":    asset("image/svg+xml", logo),
}

func asset(mediaType, content string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	})
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"when": operate.When, "moment": operate.Moment, "cite": operate.Cite, "source": operate.SourceName,
		"roughly": meter.Roughly, "plain": program.Printable,
		"number": number, "number64": humanize.Comma,
		"count": count, "bytes": byteSize, "phrase": operate.Phrase, "short": short, "within": within, "sentence": sentence,
		"label": label, "next": next, "clip": operate.Clip,
	}).ParseFS(templateFiles, "templates/*.html"))
})

func number(n int) string { return humanize.Comma(int64(n)) }

func byteSize(n int64) string { return humanize.Bytes(uint64(n)) }

func count(n int, noun string) string {
	return number(n) + strings.TrimPrefix(program.Count(n, noun), strconv.Itoa(n))
}

// short is a URL without its scheme or a lone slash.
func short(u site.URL) string {
	if u.Target() == "/" {
		return u.Host()
	}
	return u.Host() + u.Target()
}

// within is a URL as seen from its site: its path, where the host is the site's.
func within(root, u site.URL) string {
	if u.Host() == root.Host() {
		return u.Target()
	}
	return short(u)
}

// label is the name of a state or a setting, as a heading.
func label(name string) string { return sentence(strings.ReplaceAll(name, "-", " ")) }

func next(s operate.Summary) string {
	if !s.CrawledHere() {
		return "none"
	}
	return s.Next()
}

// sentence gives a message a capital, unless it starts with an address.
func sentence(message string) string {
	if word, _, _ := strings.Cut(message, " "); word == "" || word[0] >= 0x80 || strings.ContainsAny(word, "./") {
		return message
	}
	return strings.ToUpper(message[:1]) + message[1:]
}
