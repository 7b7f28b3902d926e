package main

import (
	"fmt"
	"math"
	"runtime"
	"time"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/query"
	"webindex/pkg/site"
)

// timeQueries times queries in this process, by the rule of peers.Engine: one thread, parsing included, the best round.
func (in installation) timeQueries(queries []string, request query.Request) work {
	return func() (measure.Sample, error) {
		h, err := home.Open(in.dir)
		if err != nil {
			return measure.Sample{}, err
		}
		snapshot, err := catalog.Open(h)
		if err != nil {
			return measure.Sample{}, err
		}
		defer snapshot.Close()
		var sites []site.Site
		for _, s := range snapshot.Sites() {
			sites = append(sites, s.Site)
		}
		searcher := query.NewSearcher(snapshot.Index(), sites)
		runtime.GC()
		best := measure.Sample{Value: math.Inf(1)}
		for round, end := 0, time.Now().Add(peers.LeastTime); round < peers.LeastRounds || time.Now().Before(end); round++ {
			start, hits := time.Now(), 0
			for _, request.Text = range queries {
				found, err := searcher.Search(in.ctx, request)
				if err != nil {
					return best, fmt.Errorf("%q: %w", request.Text, err)
				}
				hits += len(found.Hits)
			}
			best = measure.Sample{Value: min(best.Value, time.Since(start).Seconds()/float64(len(queries))), Count: hits}
		}
		return best, nil
	}
}

var (
	rankingOnly  = query.Request{Limit: 10, RankingOnly: true}
	withPassages = query.Request{Limit: 10}
)

// answering checks that a side finds something: a hit for every other query, at the least.
func answering(queries []string, run work) work { return atLeast(len(queries)/2, "hits", run) }

// asked is a peer's timing of queries, on the index that it makes when first asked.
func (b *bench) asked(engine peers.Engine, index func(peers.Engine) (string, error), asking peers.Asking, queries []string, target measure.Target) rival {
	return against(engine.Peer, target, answering(queries, func() (measure.Sample, error) {
		dir, err := index(engine)
		if err != nil {
			return measure.Sample{}, err
		}
		return engine.Time(b.ctx, dir, asking, queries)
	}))
}

func proseQueries() ([]string, error) {
	lines, err := dataTable("judgments/prose-queries.txt")
	return column(lines, 0), err
}

// eachQuerySet runs a comparison on the entries of the manuals' indexes, and on runs of words from the sites' prose.
func (r *realSites) eachQuerySet(compare func(in installation, set string, queries []string) error) error {
	var entries []string
	for _, file := range []string{"postgres.tsv", "python.tsv"} {
		judged, err := dataTable("judgments/" + file)
		if err != nil {
			return err
		}
		entries = append(entries, column(judged, 0)...)
	}
	prose, err := proseQueries()
	if err != nil {
		return err
	}
	in, err := r.home()
	if err == nil {
		err = compare(in, "manual-index queries", entries)
	}
	if err == nil {
		err = compare(in, "prose queries", prose)
	}
	return err
}

func (r *realSites) timeRanking() error {
	return r.eachQuerySet(func(in installation, set string, queries []string) error {
		return r.compare(timed("top 10, "+set), answering(queries, in.timeQueries(queries, rankingOnly)),
			r.asked(r.kit.Lucene(), r.index, peers.Ranking, queries, measure.Better(1)),
			r.asked(r.kit.Omega(), r.index, peers.Ranking, queries, measure.Better(1)))
	})
}

func (r *realSites) timePassages() error {
	return r.eachQuerySet(func(in installation, set string, queries []string) error {
		return r.compare(timed("top 10 with passages, "+set), answering(queries, in.timeQueries(queries, withPassages)),
			r.asked(r.kit.Lucene(), r.index, peers.StoredText, queries, measure.Better(3)))
	})
}

// timeCommand takes the mean of a hundred processes, each with another query.
func (r *realSites) timeCommand() error {
	return r.eachQuerySet(func(in installation, set string, queries []string) error {
		const processes = 100
		return r.compare(timedWithin("`search QUERY`, "+set, 0.030), atLeast(processes/2, "hits", func() (total measure.Sample, err error) {
			for i := range processes {
				found, cost, err := report[answer](in, "search", "--", queries[i*len(queries)/processes])
				if err != nil {
					return total, err
				}
				total = total.Plus(measure.Sample{Value: cost.Value / processes, CPU: cost.CPU / processes, Peak: cost.Peak})
				total.Count += len(found.Hits)
			}
			return total, nil
		}))
	})
}
