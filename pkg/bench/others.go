package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/bench/webgen"
	"webindex/pkg/page"
)

func othersRows(b *bench) []row {
	catalog := b.catalogs()
	// each runs on a small site, and on the smallest size of the generated web in both its layouts.
	each := func(run func(*catalogued) error) func() error {
		return func() error {
			for _, shape := range slices.Compact([]webgen.Shape{oneSite(1000), oneSite(b.pages[0]), b.manySites(b.pages[0])}) {
				c, err := catalog(shape)
				if err == nil {
					err = run(c)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}
	}
	return []row{
		{"hostmanage", "list, explain and pages, small and large", each(b.timeHostmanage)},
		{"externurls", "as many candidates as the largest size has pages", b.timeExternurls},
		{"suggest", "suggestions and search as you type, through HTTP", each(b.timeTyping)},
		{"console", "each kind of page of the console", each(b.timeConsole)},
		{"manuals", "two other manuals, beside wget2 and Sphinx", b.timeOtherManuals},
		{"articles", "parse plus update of news and blog pages, beside Sphinx", b.timeArticles},
		{"pdf", "parse plus update of PDF manuals, beside pdftotext", b.timePDFs},
	}
}

// printing times a command, and counts how often its output has a text.
func (in installation) printing(text, name string, args ...string) work {
	return func() (measure.Sample, error) {
		sample, output, err := in.command(name, args...).Run(in.ctx)
		sample.Count = strings.Count(output, text)
		return sample, err
	}
}

func (b *bench) timeHostmanage(c *catalogued) error {
	of := "`, " + describe(c.Shape)
	return errors.Join(
		b.compare(timed("`hostmanage list"+of), atLeast(c.Sites, "sites", c.printing("http://", "hostmanage", "list"))),
		b.compare(timed("`hostmanage explain"+of), atLeast(1, "states", c.printing(string(page.StateIndexed), "hostmanage", "explain", c.URL(c.Pages-1)))),
		b.compare(timed("`hostmanage pages"+of), atLeast(c.SitePages(), "pages", c.printing(c.Root(0), "hostmanage", "pages", c.Root(0)))))
}

// timeExternurls records its candidates by a real crawl. They are never fetched.
func (b *bench) timeExternurls() error {
	const perPage = 100
	shape := webgen.Shape{Pages: b.largest() / perPage, Sites: 10, Strangers: perPage}
	web, err := b.serveWeb("strangers", shape)
	if err != nil {
		return err
	}
	in, cost, err := b.buildAnew("externurls", noDelay, web)
	if err != nil {
		return err
	}
	of := ", " + measure.Count(b.largest()) + " candidates"
	b.add(measure.Line{Work: "arcontrol, recording them" + of, Unit: measure.Seconds, Ours: measure.Single("webindex", cost)})
	list := func(want int, flags string) error {
		args := strings.Fields("--dry-run " + flags)
		return b.compare(timed("`externurls "+strings.Join(args, " ")+"`"+of), atLeast(want, "candidates", in.printing(".test/", "externurls", args...)))
	}
	promote := atLeast(10, "promotions", func() (measure.Sample, error) {
		promoted, sample, err := report[[]listedSite](in, "externurls")
		for _, site := range promoted {
			if _, failed := in.run("hostmanage disable " + site.URL); failed == nil {
				sample.Count++
			}
		}
		return sample, err
	})
	rarest, _ := url.Parse(webgen.Stranger(b.largest() - 1))
	return errors.Join(list(10, ""), list(1, "-d "+rarest.Host), list(b.largest(), "-n 0"), b.compare(timed("`externurls`"+of), promote))
}

// timeTyping asks after each letter of some queries.
func (b *bench) timeTyping(c *catalogued) error {
	server, err := c.listen("search")
	if err != nil {
		return err
	}
	defer server.Stop()
	var suggested, searched latencies
	for _, query := range c.Queries(webgen.Words, 100) {
		for typed := range len(query) {
			suggestions, seconds, err := server.suggest(query[:typed+1])
			if err != nil {
				return err
			}
			suggested.note(seconds, len(suggestions))
			found, seconds, err := server.search(query[:typed+1], "&prefix=1")
			if err != nil {
				return err
			}
			searched.note(seconds, len(found.Hits))
		}
	}
	return errors.Join(
		b.addLatencies("suggestions, "+describe(c.Shape), server, suggested, measure.Target{}),
		b.addLatencies("search as you type, "+describe(c.Shape), server, searched, measure.Target{}))
}

func (b *bench) timeOtherManuals() error {
	for _, manual := range []corpus.Package{corpus.Django, corpus.SQLite} {
		r, err := b.servePackages(manual.Name, manual)
		if err == nil {
			err = r.compareSearchable("URL to searchable, "+manual.Debian, measure.Target{})
		}
		if err == nil {
			err = r.compareIndexing("parse plus update, "+manual.Debian, measure.Target{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeArticles() error {
	dir, err := data("articles/html")
	if err != nil {
		return err
	}
	names, err := corpus.Files(dir, ".gz")
	pages := map[string][]byte{}
	for i := 0; i < len(names) && err == nil; i++ {
		pages[strings.TrimSuffix(names[i], ".gz")], err = gunzip(filepath.Join(dir, names[i]))
	}
	if err != nil {
		return err
	}
	site, err := b.writeSite("articles", pages)
	if err != nil {
		return err
	}
	r, err := b.serveReal(site.Name, noDelay, isHTML, site)
	if err != nil {
		return err
	}
	return r.compareIndexing("parse plus update, articles", measure.Target{})
}

func gunzip(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(text)
}

// timePDFs takes R's seven manuals, without the two copies of its reference.
func (b *bench) timePDFs() error {
	isManual := func(path string) bool { return strings.HasPrefix(path, "R-") && filepath.Ext(path) == ".pdf" }
	site, err := b.fetch(corpus.RManuals)
	if err == nil {
		site, err = b.mirror(site.Name, site, isManual)
	}
	if err != nil {
		return err
	}
	r, err := b.serveReal(site.Name, noDelay, isManual, site)
	if err != nil {
		return err
	}
	// One more is the server's listing.
	ours := atLeast(r.enough+1, "pages", r.stages(fetching, indexing, nil))
	return b.compare(timed("parse plus update, PDF manuals"), ours,
		against(peers.Pdftotext, measure.Target{}, r.whole(func() (measure.Sample, error) { return peers.ExtractPDFs(b.ctx, r.pages) })))
}
