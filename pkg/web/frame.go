package web

import (
	"bytes"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"webindex/pkg/page"
	"webindex/pkg/query"
)

// frame is what the templates of every page can use.
type frame struct {
	look  *look
	Name  string // of the portal
	Title string // of the page
	Query string // in the search box
	Focus bool   // whether the search box takes the focus
	Up    string // the way to the portal's folder, from a page that lies deeper
}

// Asset is the relative URL of a file, which changes with its content.
func (f frame) Asset(name string) string {
	if file, ok := f.look.assets[name]; ok {
		return name + "?v=" + file.version
	}
	return name
}

// MaxQuery is the length of the longest query.
func (frame) MaxQuery() int { return query.MaxLength }

func (f *front) frame(title string) frame { return frame{look: f.look, Name: f.Name, Title: title} }

func templateFunctions() template.FuncMap {
	return template.FuncMap{
		"count": Count,
		"upper": func(t page.Type) string { return strings.ToUpper(string(t)) },
		"trail": func(address string) string { return strings.ReplaceAll(address, "/", " › ") },
	}
}

// grouped writes a number with commas between its thousands.
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes a number with its noun: "1 result", "1,200 results".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes a message fit to stand on a page.
func sentence(message string) string { return capitalized(strings.TrimSuffix(message, ".")) + "." }

func render[Page frame | resultsPage | embedPage](f *front, w http.ResponseWriter, status int, name string, data Page) {
	var out bytes.Buffer
	if err := f.look.templates.ExecuteTemplate(&out, name, data); err != nil {
		f.warn(err)
		http.Error(w, "This page cannot be shown; the server's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	writeStatus(w, status)
	_, _ = out.WriteTo(w)
}

func (f *front) serveHelp(w http.ResponseWriter, _ *http.Request) {
	render(f, w, http.StatusOK, "help.html", f.frame("Search tips"))
}

func (f *front) serveMissing(w http.ResponseWriter, path string) {
	if strings.HasPrefix(path, "api/") {
		refuse(w, http.StatusNotFound, "there is no such call; api/openapi.json lists them")
		return
	}
	missing := f.frame("No such page")
	missing.Up = strings.Repeat("../", strings.Count(path, "/"))
	render(f, w, http.StatusNotFound, "missing.html", missing)
}
