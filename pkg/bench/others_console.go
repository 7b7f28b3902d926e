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
	entry, err := console.printedLink()
	if err != nil {
		return err
	}
	if _, _, err := console.get(entry.RequestURI()); err != nil {
		return err
	}
	entry.RawQuery = ""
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
			link, err := queue[i].Parse(html.UnescapeString(string(anchor[1])))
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

// kindOfPage is a URL's path without its numbers, and its query without the values.
func kindOfPage(u *url.URL) string {
	return strings.TrimSuffix(numbers.ReplaceAllString(u.Path, "N")+"?"+strings.Join(slices.Sorted(maps.Keys(u.Query())), "&"), "?")
}

// printedLink waits for the server to print its address, which has the token.
func (s *server) printedLink() (*url.URL, error) {
	link := regexp.MustCompile(regexp.QuoteMeta(s.url) + `\S*`)
	for range 100 {
		if printed := link.FindString(s.Output()); printed != "" {
			return url.Parse(printed)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, errors.New("the console printed no link to " + s.url)
}
