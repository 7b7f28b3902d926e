package peers

import (
	"context"
	"net/url"
	"path/filepath"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
)

// notPages spares the peers the files that webindex does not fetch either.
const notPages = `\.(png|svg|gif|jpg|css|js|txt|pdf|gz|xpm|woff2?|ttf|eot)$`

// wget2ServerError is its exit status after any broken link.
const wget2ServerError = 8

// Crawler fetches sites side by side into dir, with one connection for each, and counts their pages.
type Crawler func(ctx context.Context, dir string, urls []string) (measure.Sample, error)

// CrawlWget2 is a Crawler that leaves a file for each page, below a folder for
// each host. A second run in the same folder is a re-crawl.
func CrawlWget2(ctx context.Context, dir string, urls []string) (measure.Sample, error) {
	commands := make([]measure.Command, len(urls))
	for i, root := range urls {
		// Without --filter-urls, it sends a HEAD request for each file that it rejects.
		args := []string{"wget2", "-q", "-N", "-r", "-np", "-l", "0", "--max-threads=1", "--filter-urls", "--reject-regex", notPages, root}
		commands[i] = measure.Command{Args: args, Dir: dir, Tolerate: wget2ServerError}
	}
	sample, err := measure.Together(ctx, commands...)
	if err != nil {
		return sample, err
	}
	pages, err := corpus.Files(dir, ".html")
	sample.Count = len(pages)
	return sample, err
}

// Wget2Pages lists the HTML files that CrawlWget2 left in dir of the site at root.
func Wget2Pages(dir, root string) ([]string, error) {
	site, err := url.Parse(root)
	if err != nil {
		return nil, err
	}
	return corpus.Files(filepath.Join(dir, site.Hostname()), ".html")
}
