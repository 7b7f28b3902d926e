// Package manual answers: what is there to crawl before the operator has a site? It serves docs/ as HTML.
package manual

import (
	"bytes"
	_ "embed"
	"html/template"
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"

	"webindex/docs"
)

//go:embed page.html
var layout string

// firstPage is where the manual starts.
const firstPage = "getting-started"

// Handler serves each docs/NAME.md as /NAME.html.
func Handler() http.Handler {
	page := template.Must(template.New("page").Parse(layout))
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	localLink := regexp.MustCompile(`(\]\([\w-]+)\.md\b`)
	names, _ := fs.Glob(docs.Files, "*.md") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".md")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, firstPage+".html", http.StatusMovedPermanently)
			return
		}
		if strings.HasSuffix(r.URL.Path, ".png") {
			http.ServeFileFS(w, r, docs.Files, r.URL.Path)
			return
		}
		source, err := docs.Files.ReadFile(strings.TrimSuffix(r.URL.Path[1:], ".html") + ".md")
		var body bytes.Buffer
		if err != nil || markdown.Convert(localLink.ReplaceAll(source, []byte("$1.html")), &body) != nil {
			http.NotFound(w, r)
			return
		}
		title, _, _ := strings.Cut(strings.TrimPrefix(string(source), "# "), "\n")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, struct {
			Title string
			Pages []string
			Body  template.HTML
		}{title, names, template.HTML(body.String())})
	})
}
