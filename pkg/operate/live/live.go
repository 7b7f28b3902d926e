// Package live answers: what would a crawl make of this URL right now? It is apart
// from package operate so that only hostmanage carries the crawler and the PDF engine.
package live

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"webindex/pkg/crawl"
	"webindex/pkg/extract"
	"webindex/pkg/extract/pdf"
	"webindex/pkg/operate"
	"webindex/pkg/page"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// Hop is one request, and what would be indexed of its answer.
type Hop struct {
	URL      site.URL `json:"url"`
	Verdict  string   `json:"verdict"`
	Request  string   `json:"request,omitempty"`  // "" if none was made
	Response string   `json:"response,omitempty"` // the status and headers

	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Keywords    string        `json:"keywords,omitempty"`
	Language    page.Language `json:"language,omitempty"`
	Text        string        `json:"text,omitempty"`
	Links       []Link        `json:"links,omitempty"`
}

// Link is a link of the page, and what a crawl does with it.
type Link struct {
	URL  site.URL `json:"url"`
	Text string   `json:"text,omitempty"`
	Fate string   `json:"fate"`
}

// Fetch requests the explained URL, and the redirects that follow, as a crawl would. It stores nothing.
func Fetch(ctx context.Context, o operate.Operator, e *operate.Explanation) ([]Hop, error) {
	if !e.Fetchable() {
		return []Hop{{URL: e.URL, Verdict: "not requested, since only URLs in a site's scope ever are"}}, nil
	}
	exchanges, err := crawl.Live(ctx, o.Home, e.Scope, e.URL)
	if err != nil {
		return nil, err
	}
	engine := pdf.New(o.Home.Cache("pdf"))
	defer engine.Close()
	reader, placer := extract.NewReader(engine.Read), e.Scope.Placer()
	if err := reader.Configure(e.Scope.Site.Settings); err != nil {
		return nil, err
	}
	var hops []Hop
	for _, exchange := range exchanges {
		record, text := exchange.Record, page.Text{}
		if record.Outcome == page.Fetched {
			if err := reader.Read(ctx, extract.Response{URL: record.URL, Header: exchange.Header, Body: exchange.Body}, &record, &text); err != nil {
				return nil, err
			}
		}
		hop := Hop{
			URL: record.URL, Verdict: verdict(&record, &text), Request: printable(exchange.Request), Response: response(exchange),
			Title: text.Title, Description: text.Description, Keywords: text.Keywords, Language: text.Language, Text: text.Body,
		}
		for _, link := range record.Links {
			hop.Links = append(hop.Links, Link{link.URL, link.Text, fate(placer, link)})
		}
		hops = append(hops, hop)
	}
	return hops, nil
}

func response(exchange crawl.Exchange) string {
	if exchange.Header == nil {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%d %s\n", exchange.Record.Status, http.StatusText(int(exchange.Record.Status)))
	_ = exchange.Header.Write(&b) // a builder takes everything
	return printable(b.String())
}

// printable is program.Printable for each line.
func printable(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, program.Printable(strings.TrimRight(line, "\r\n")))
	}
	return strings.Join(lines, "\n")
}

var verdicts = map[page.Outcome]string{
	page.File:       "it would be found by its URL and link text only",
	page.NotFound:   "it is not found",
	page.Gone:       "it is gone",
	page.Protected:  "it is protected, so it would not be indexed",
	page.Failed:     "it failed, so any stored copy would be kept",
	page.Disallowed: "not requested, since robots.txt disallows it",
	page.Skipped:    "not requested",
	page.Listing:    "it is the server's file listing",
}

func verdict(record *page.Record, text *page.Text) string {
	words := verdicts[record.Outcome]
	switch {
	case record.Outcome == page.MovedPermanently:
		words = "it redirects permanently to " + string(record.Target)
	case record.Outcome == page.MovedTemporarily:
		words = "it redirects temporarily to " + string(record.Target)
	case record.Flags&page.NoIndex != 0:
		words = "it asks not to be indexed"
	case words != "":
	case record.Flags&page.Frameset != 0:
		words = "it is a frameset, and would be found by its frames' text"
	case record.Flags&page.ScriptShell != 0:
		words = "it is an empty JavaScript shell, and scripts are not run"
	case text.Empty():
		words = "it has no text"
	case record.Target != "":
		words = "it has text, and names as its canonical URL " + string(record.Target)
	default:
		words = "its text would be indexed"
	}
	if record.Reason != "" {
		words += ": " + record.Reason
	}
	return words
}

func fate(placer *site.Placer, link page.Link) string {
	if link.Flags&page.NoFollow != 0 {
		return "nofollow"
	}
	_, where, _ := placer.Place(link.URL)
	return map[site.Placement]string{site.Inside: "in scope", site.Outside: "outside", site.Excluded: "excluded", site.Blocked: "blocked"}[where]
}
