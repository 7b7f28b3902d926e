package main

import (
	"fmt"
	"net/http"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/webgen"
)

// diskPerPage covers a page's share of a spool that lags a whole crawl behind, two catalogs and Lucene's index.
const diskPerPage = 25_000

// manySites is a web of 10,000 sites, or of fewer where the smallest size would leave them under ten pages.
func (b *bench) manySites(pages int) webgen.Shape {
	sites := min(10_000, b.pages[0]/10)
	return webgen.Shape{Pages: pages - pages%sites, Sites: sites}
}

func oneSite(pages int) webgen.Shape { return webgen.Shape{Pages: pages, Sites: 1} }

func (b *bench) largest() int { return b.pages[len(b.pages)-1] }

func describe(shape webgen.Shape) string {
	if shape.Sites == 1 {
		return measure.Count(shape.Pages) + " pages on one site"
	}
	return measure.Count(shape.Pages) + " pages on " + measure.Count(shape.Sites) + " sites"
}

func folderOf(shape webgen.Shape) string { return fmt.Sprintf("%d-on-%d", shape.Pages, shape.Sites) }

// generate makes a web with a port of that name.
func (b *bench) generate(name string, shape webgen.Shape) (*webgen.Web, error) {
	port, err := b.port(name)
	if err == nil {
		err = measure.NeedDisk(b.work, float64(shape.Pages)*diskPerPage)
	}
	return webgen.New(shape, port), err
}

// serveWeb generates a web and serves it until the suite ends.
func (b *bench) serveWeb(name string, shape webgen.Shape) (*webgen.Web, error) {
	web, err := b.generate(name, shape)
	if err != nil {
		return nil, err
	}
	return web, web.Serve(b.ctx, &http.Server{Handler: web})
}

// build takes a web from URL to searchable in a new home, and checks that every page is indexed.
func (b *bench) build(dir, settings string, web *webgen.Web) (in installation, sample measure.Sample, err error) {
	if in, err = b.install(dir, settings, web.Roots()); err != nil {
		return in, sample, err
	}
	if sample, err = in.time("arcontrol"); err != nil {
		return in, sample, err
	}
	if sample.Count, err = in.indexed(); err == nil && sample.Count != web.Pages {
		err = fmt.Errorf("%s are indexed, of %s", measure.Count(sample.Count), describe(web.Shape))
	}
	return in, sample, err
}

// buildAnew is build in a folder of the suite, which it empties first.
func (b *bench) buildAnew(name, settings string, web *webgen.Web) (installation, measure.Sample, error) {
	dir, err := b.emptyDir(name)
	if err != nil {
		return installation{}, measure.Sample{}, err
	}
	return b.build(dir, settings, web)
}

// catalogued is a served web, and a home that holds it.
type catalogued struct {
	*webgen.Web
	installation
	cost measure.Sample // of building it; zero if an earlier run did
}

// catalogs gives a function that builds each shape once.
func (b *bench) catalogs() func(webgen.Shape) (*catalogued, error) {
	built := map[webgen.Shape]*catalogued{}
	return func(shape webgen.Shape) (*catalogued, error) {
		if c, ok := built[shape]; ok {
			return c, nil
		}
		web, err := b.serveWeb(folderOf(shape), shape)
		if err != nil {
			return nil, err
		}
		c := &catalogued{Web: web}
		dir, err := b.made(folderOf(shape), func(dir string) (err error) {
			_, c.cost, err = b.build(dir, noDelay, web)
			return err
		})
		if err != nil {
			return nil, err
		}
		c.installation, built[shape] = installation{b.ctx, dir}, c
		return c, nil
	}
}
