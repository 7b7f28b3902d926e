package main

import (
	"fmt"
	"io"
	"log"
	"time"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/bench/webgen"
	"webindex/pkg/session"
)

// scale measures on the generated web. Its server runs in this process, on the same cores.
type scale struct {
	*bench
	catalog func(webgen.Shape) (*catalogued, error)
}

// The rows that edit the largest web come after those that hold it against Lucene's unedited copy.
func scaleRows(b *bench) []row {
	s := scale{b, b.catalogs()}
	return []row{
		{"many", "time and memory as many small sites grow", func() error { return s.timeGrowth(b.manySites) }},
		{"one", "time and memory as one large site grows", func() error { return s.timeGrowth(oneSite) }},
		{"ranking", "top 10 at the largest size, beside Lucene", s.timeRanking},
		{"update", "one small site changes in the largest catalog", s.timeSmallUpdate},
		{"http", "the p99 of searches while update runs", s.timeSearchesUnderUpdate},
		{"churn", "disk use after 100 rounds of edits, at the smallest size", s.measureChurn},
		{"polite", "2,000 slow servers at the default delay, and breaches of politeness", s.timePoliteCrawl},
	}
}

// timeGrowth builds the largest size once, since that takes minutes, and each smaller one as often as asked.
func (s scale) timeGrowth(layout func(pages int) webgen.Shape) error {
	var last measure.Sample
	for _, pages := range s.pages {
		shape := layout(pages)
		series, in, err := s.timeBuilds(shape)
		if err != nil {
			return err
		}
		size, err := in.size()
		if err != nil {
			return err
		}
		what, cost := describe(shape), series.Summary()
		s.add(measure.Line{Work: "arcontrol, " + what, Unit: measure.Seconds, Ours: series})
		s.figure("its peak", measure.Bytes, cost.Peak, measure.AtMost(measure.GB))
		s.figure("its catalog", measure.Bytes, size.Value, measure.Target{})
		if last.Count > 0 {
			growth := float64(cost.Count) / float64(last.Count)
			s.figure(fmt.Sprintf("time, for %.3g times the pages", growth), measure.Times, cost.Value/last.Value, measure.AtMost(1.2*growth))
			s.figure("peak, for those", measure.Times, cost.Peak/last.Peak, measure.Target{})
		}
		last = cost
	}
	return nil
}

func (s scale) timeBuilds(shape webgen.Shape) (series measure.Series, in installation, err error) {
	runs := s.runs
	if shape.Pages > s.largest()-shape.Sites {
		c, err := s.catalog(shape)
		if err != nil {
			return series, in, err
		} else if c.cost.Count > 0 {
			return measure.Single("webindex", c.cost), c.installation, nil
		}
		runs = 1
	}
	web, err := s.serveWeb("timed-"+folderOf(shape), shape)
	for run := 0; run < runs && err == nil; run++ {
		var sample measure.Sample
		in, sample, err = s.buildAnew(s.row, noDelay, web)
		series.Samples = append(series.Samples, sample)
		log.Printf("  %s: %s", describe(shape), measure.Seconds(sample.Value))
	}
	return series, in, err
}

// luceneIndex holds the same words as the web's pages, given as plain text since only its queries are timed.
func (s scale) luceneIndex(pages int) func(peers.Engine) (string, error) {
	return func(peers.Engine) (string, error) {
		return s.made(fmt.Sprintf("lucene-%d", pages), func(dir string) error {
			text, feed := io.Pipe()
			defer text.Close()
			go func() { feed.CloseWithError(webgen.WriteText(feed, pages)) }()
			_, err := atLeast(pages, "pages", func() (measure.Sample, error) { return s.kit.IndexLuceneText(s.ctx, dir, text) })()
			return err
		})
	}
}

// queriesOfKind is how many queries of each kind are timed.
const queriesOfKind = 300

// drawQueries gives queries as a person types them.
func drawQueries(web *webgen.Web, kind webgen.Kind) []string {
	queries := web.Queries(kind, queriesOfKind)
	for i := 0; kind == webgen.Phrases && i < len(queries); i++ {
		queries[i] = `"` + queries[i] + `"`
	}
	return queries
}

func (s scale) timeRanking() error {
	c, err := s.catalog(s.manySites(s.largest()))
	if err != nil {
		return err
	}
	for _, kind := range webgen.Kinds {
		lucene := func(asking peers.Asking, target measure.Target) rival {
			return s.asked(s.kit.Lucene(), s.luceneIndex(c.Pages), asking, c.Queries(kind, queriesOfKind), target)
		}
		var rivals []rival
		switch kind {
		case webgen.Words:
			rivals = []rival{lucene(peers.Ranking, measure.Better(2)), lucene(peers.AllWords, measure.Target{})}
			rivals[1].name += ", every word"
		case webgen.Phrases:
			rivals = []rival{lucene(peers.Phrase, measure.Better(1))}
		case webgen.Common:
			rivals = []rival{lucene(peers.Ranking, measure.Target{})}
		}
		queries := drawQueries(c.Web, kind)
		if err := s.compare(timed("top 10, "+string(kind)), answering(queries, c.timeQueries(queries, rankingOnly)), rivals...); err != nil {
			return err
		}
	}
	return nil
}

// timePoliteCrawl times the whole of retrieve, with robots.txt and the first and last seconds, at its default settings.
func (s scale) timePoliteCrawl() error {
	const sitePages, latency, delay = 50, 100 * time.Millisecond, time.Second
	servers := min(2000, s.pages[0]/sitePages)
	witness := session.NewWitness(latency, delay)
	line := measure.Line{Work: "pages a second from " + measure.Count(servers) + " servers", Unit: measure.Number, Target: measure.AtLeast(0.8 * float64(servers))}
	err := s.compare(line, atLeast(servers*sitePages, "pages", func() (measure.Sample, error) {
		port, err := measure.FreePort()
		if err != nil {
			return measure.Sample{}, err
		}
		web := webgen.New(webgen.Shape{Pages: servers * sitePages, Sites: servers}, port)
		if err := web.Serve(s.ctx, witness.Server(web)); err != nil {
			return measure.Sample{}, err
		}
		in, err := s.newHome("polite", "", web.Roots())
		if err != nil {
			return measure.Sample{}, err
		}
		sample, err := in.time(fetching...)
		if err == nil {
			_, err = in.time(indexing...)
		}
		if err == nil {
			sample.Count, err = in.indexed()
		}
		sample.Value = float64(sample.Count) / sample.Value
		return sample, err
	}))
	if err == nil {
		s.reportConduct(witness.Conduct())
	}
	return err
}
