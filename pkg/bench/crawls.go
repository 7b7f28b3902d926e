package main

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
)

// realSites is a set of folders that nginx serves, and each side's way of crawling and indexing them.
type realSites struct {
	*bench
	name     string
	settings string
	nginx    *corpus.Nginx
	urls     []string
	// pages is a folder of the sites' HTML files and nothing else, for the peers that index files.
	pages string
	// enough is the fewest pages that count as having done the work: a few files are linked from nowhere.
	enough int

	home func() (installation, error)
}

// skipSources leaves out the text copies of pages that some manuals link, as the peers do.
const (
	excludeSources = `exclude = ["/_sources/"]`
	skipSources    = noDelay + excludeSources
)

// serveReal serves sites; keep chooses the HTML files that the peers get.
func (b *bench) serveReal(name, settings string, keep func(path string) bool, sites ...corpus.Site) (*realSites, error) {
	r := &realSites{bench: b, name: name, settings: settings}
	var err error
	if r.nginx, err = b.serve(name, sites...); err != nil {
		return nil, err
	}
	if r.pages, err = b.emptyDir(name + "-pages"); err != nil {
		return nil, err
	}
	r.urls = r.nginx.URLs()
	for _, site := range sites {
		// One site's paths need no folder before them, and then they are those of its judgments.
		dir := r.pages
		if len(sites) > 1 {
			dir = filepath.Join(dir, site.Name)
		}
		if _, err := site.Mirror(dir, keep); err != nil {
			return nil, err
		}
	}
	files, err := corpus.Files(r.pages, "")
	r.enough = len(files) - len(files)/50
	r.home = sync.OnceValues(r.makeHome)
	return r, err
}

func isHTML(path string) bool { return filepath.Ext(path) == ".html" }

// servePackages fetches and serves packages as they are.
func (b *bench) servePackages(name string, packages ...corpus.Package) (*realSites, error) {
	if len(packages) == 0 {
		return nil, errors.New("no sites; name some with -sites")
	}
	sites := make([]corpus.Site, len(packages))
	for i, p := range packages {
		var err error
		if sites[i], err = b.fetch(p); err != nil {
			return nil, err
		}
	}
	return b.serveReal(name, skipSources, isHTML, sites...)
}

func (r *realSites) makeHome() (installation, error) {
	in, err := r.madeHome(r.name+"-home", r.settings, r.urls)
	if err == nil {
		err = r.checkWhole(in)
	}
	return in, err
}

func (r *realSites) checkWhole(in installation) error {
	_, err := r.whole(func() (measure.Sample, error) { return r.count(in, measure.Sample{}) })()
	return err
}

// whole checks that work covers the sites.
func (r *realSites) whole(run work) work { return atLeast(r.enough, "pages", run) }

// count sets a sample's count to the pages that webindex has read.
func (r *realSites) count(in installation, sample measure.Sample) (measure.Sample, error) {
	pages, err := in.pages(r.urls...)
	sample.Count = len(slices.DeleteFunc(pages, func(p listedPage) bool { return !p.wasRead() }))
	return sample, err
}

// stages takes the sites from URL to catalog in a new home, and times the middle command lines only.
func (r *realSites) stages(before, timed, after []string) work {
	return r.whole(func() (sample measure.Sample, err error) {
		in, err := r.newHome(r.name+"-"+r.row, r.settings, r.urls)
		if err == nil {
			_, err = in.run(before...)
		}
		if err == nil {
			sample, err = in.time(timed...)
		}
		if err == nil {
			_, err = in.run(after...)
		}
		if err != nil {
			return sample, err
		}
		return r.count(in, sample)
	})
}

var (
	fetching = []string{"retrieve"}
	indexing = []string{"parse", "update"}
)

// crawl is a peer's first crawl, into an empty folder of that name.
func (r *realSites) crawl(folder string, crawler peers.Crawler) work {
	return r.whole(func() (measure.Sample, error) {
		dir, err := r.emptyDir(r.name + "-" + folder)
		if err != nil {
			return measure.Sample{}, err
		}
		measure.Settle()
		return crawler(r.ctx, dir, r.urls)
	})
}

func (r *realSites) sphinx() (measure.Sample, error) {
	dir, err := r.made(r.name+"-sphinx", func(dir string) error { return peers.SphinxInput(dir, r.pages) })
	if err != nil {
		return measure.Sample{}, err
	}
	measure.Settle()
	return r.whole(func() (measure.Sample, error) { return r.kit.IndexSphinx(r.ctx, dir) })()
}

// indexInto is a peer's indexing of the pages.
func (r *realSites) indexInto(dir string, engine peers.Engine) (measure.Sample, error) {
	return r.whole(func() (measure.Sample, error) { return engine.Index(r.ctx, dir, r.pages) })()
}

// indexer times a peer's indexing, into an empty folder each time.
func (r *realSites) indexer(engine peers.Engine, target measure.Target) rival {
	return against(engine.Peer, target, func() (measure.Sample, error) {
		dir, err := r.emptyDir(r.name + "-timed-" + engine.Name)
		if err != nil {
			return measure.Sample{}, err
		}
		measure.Settle()
		return r.indexInto(dir, engine)
	})
}

// index gives a peer's index, to search it.
func (r *realSites) index(engine peers.Engine) (string, error) {
	return r.made(r.name+"-"+engine.Name, func(dir string) error {
		_, err := r.indexInto(dir, engine)
		return err
	})
}

// compareSearchable holds arcontrol against wget2 and then Sphinx.
func (r *realSites) compareSearchable(what string, target measure.Target) error {
	both := rival{[]*peers.Peer{peers.Wget2, peers.Sphinx}, "wget2 plus Sphinx", target, func() (measure.Sample, error) {
		crawled, err := r.crawl("wget2", peers.CrawlWget2)()
		if err != nil {
			return crawled, err
		}
		indexed, err := r.sphinx()
		return crawled.Plus(indexed), err
	}}
	return r.compare(timed(what), r.stages(nil, []string{"arcontrol"}, nil), both)
}

// compareIndexing holds parse and update against Sphinx, and any others.
func (r *realSites) compareIndexing(what string, target measure.Target, others ...rival) error {
	rivals := append([]rival{against(peers.Sphinx, target, r.sphinx)}, others...)
	return r.compare(timed(what), r.stages(fetching, indexing, nil), rivals...)
}

// on makes rows' functions from methods of what they share, which the first of them sets up.
func on[T any](setUp func() (T, error)) func(func(T) error) func() error {
	shared := sync.OnceValues(setUp)
	return func(run func(T) error) func() error {
		return func() error {
			value, err := shared()
			if err != nil {
				return err
			}
			return run(value)
		}
	}
}
