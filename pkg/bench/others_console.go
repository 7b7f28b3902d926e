package main

import (
	"errors"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"webindex/pkg/bench/measure"
)

var (
	anchors = regexp.MustCompile(`<a\s[^>]*href="([^"#]+)`)
	numbers = regexp.MustCompile(`\d+`)
)

// mostConsolePages bounds the walk through the console.
const mostConsolePages = 30

// timeConsole follows the console's links from the one that it prints, and times the first page of each kind.
func (b *bench) timeConsole(c *catalogued) error {
	console, err := c.listen("hostmanage", "serve")
	if err != nil {
		return err
	}
	defer console.Stop()
	entry, err := console.openPrintedLink()
	if err != nil {
		return err
	}
	// kindOfPage is a URL's path below the first page without its numbers, and its query without the values.
	kindOfPage := func(u *url.URL) string {
		path := numbers.ReplaceAllString(strings.TrimPrefix(u.Path, entry.Path), "N")
		return strings.TrimSuffix("/"+path+"?"+strings.Join(slices.Sorted(maps.Keys(u.Query())), "&"), "?")
	}
	queue, seen := []*url.URL{entry}, map[string]bool{kindOfPage(entry): true}
	for i := 0; i < min(len(queue), mostConsolePages); i++ {
		var body []byte
		err := b.compare(timed("console `"+kindOfPage(queue[i])+"`, "+describe(c.Shape)), func() (sample measure.Sample, err error) {
			if body, sample.Value, err = console.get(queue[i].RequestURI()); err == nil {
				sample.Peak, err = console.Peak()
			}
			return sample, err
		})
		if err != nil {
			return err
		}
		for _, anchor := range anchors.FindAllSubmatch(body, -1) {
			link, err := entry.Parse(html.UnescapeString(string(anchor[1])))
			if err == nil && link.Host == entry.Host && !seen[kindOfPage(link)] {
				queue, seen[kindOfPage(link)] = append(queue, link), true
			}
		}
	}
	if len(queue) == 1 {
		return errors.New("the console's first page links to no other")
	}
	return nil
}

// openPrintedLink follows the link that the server prints, which has the token, and gives
// the address where that ends. The links of every page are relative to it.
func (s *server) openPrintedLink() (*url.URL, error) {
	link := regexp.MustCompile(regexp.QuoteMeta(s.url) + `\S*`)
	for range 100 {
		if printed := link.FindString(s.Output()); printed != "" {
			response, err := s.client.Get(printed)
			if err != nil {
				return nil, err
			}
			return response.Request.URL, response.Body.Close()
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, errors.New("the console printed no link to " + s.url)
}
