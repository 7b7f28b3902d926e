// Command colly is Colly as a site crawler: sites side by side, one connection
// and one file of bodies for each. colly SKIP_PATTERN URL...
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"
	"golang.org/x/sync/errgroup"
)

func main() {
	var sites errgroup.Group
	var pages atomic.Int64
	for _, root := range os.Args[2:] {
		sites.Go(func() error { return crawl(root, regexp.MustCompile(os.Args[1]), &pages) })
	}
	if err := sites.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pages.Load(), "pages")
}

func crawl(root string, skip *regexp.Regexp, pages *atomic.Int64) error {
	site, err := url.Parse(root)
	if err != nil {
		return err
	}
	file, err := os.Create(site.Hostname())
	if err != nil {
		return err
	}
	bodies := bufio.NewWriter(file)
	queue, seen := []string{root}, map[string]bool{root: true}
	collector := colly.NewCollector(colly.AllowedDomains(site.Hostname()))
	collector.OnResponse(func(response *colly.Response) {
		pages.Add(1)
		_, _ = bodies.Write(response.Body) // Flush reports it
	})
	collector.OnHTML("a[href]", func(anchor *colly.HTMLElement) {
		link, _, _ := strings.Cut(anchor.Request.AbsoluteURL(anchor.Attr("href")), "#")
		if strings.HasPrefix(link, root) && !seen[link] {
			if seen[link] = true; !skip.MatchString(link) {
				queue = append(queue, link)
			}
		}
	})
	for i := 0; i < len(queue); i++ {
		_ = collector.Visit(queue[i]) // real sites have broken links
	}
	return errors.Join(bodies.Flush(), file.Close())
}
