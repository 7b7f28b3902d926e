package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/webgen"
)

// rewrite edits every step-th page of some sites, and gives their URLs and one of the edits.
func rewrite(web *webgen.Web, sites []int, step int) (urls string, last edit) {
	roots := make([]string, len(sites))
	for i, site := range sites {
		roots[i] = web.Root(site)
		for page := site * web.SitePages(); page < (site+1)*web.SitePages(); page += step {
			last = edit{web.Edit(page), web.URL(page)}
		}
	}
	return strings.Join(roots, " "), last
}

// editable is the largest catalog of many sites, which no later run may reuse once it is edited.
func (s scale) editable() (*catalogued, error) {
	c, err := s.catalog(s.manySites(s.largest()))
	if err != nil {
		return nil, err
	}
	return c, os.RemoveAll(c.dir + ".made")
}

func (s scale) timeSmallUpdate() error {
	c, err := s.editable()
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 0))
	// change rewrites a site and crawls it. It times what comes then or, if nothing does, the crawl.
	change := func(crawl string, then ...string) work {
		return func() (sample measure.Sample, err error) {
			url, edit := rewrite(c.Web, []int{random.IntN(c.Sites)}, 1)
			if sample, err = c.time(crawl + " --force " + url); err == nil && len(then) > 0 {
				sample, err = c.time(then...)
			}
			if sample.Count = c.SitePages(); err == nil {
				err = c.finds(edit.word, edit.url)
			}
			return sample, err
		}
	}
	if err := s.compare(timedWithin("parse plus update of one rewritten site, among "+describe(c.Shape), 1), change("retrieve", indexing...)); err != nil {
		return err
	}
	return s.compare(timedWithin("the same with its crawl, by arcontrol", 1), change("arcontrol"))
}

// timeSearchesUnderUpdate has one client ask without a pause while update merges 1% of the sites, round after round.
func (s scale) timeSearchesUnderUpdate() error {
	c, err := s.editable()
	if err != nil {
		return err
	}
	var mix []string
	for _, kind := range webgen.Kinds {
		mix = append(mix, drawQueries(c.Web, kind)...)
	}
	random := rand.New(rand.NewPCG(2, 0))
	random.Shuffle(len(mix), func(i, j int) { mix[i], mix[j] = mix[j], mix[i] })
	server, err := c.listen("search")
	if err != nil {
		return err
	}
	defer server.Stop()
	var times latencies
	for round := 0; round < 20 && (round < s.runs || len(times.seconds) < len(mix)); round++ {
		urls, edit := rewrite(c.Web, random.Perm(c.Sites)[:max(c.Sites/100, 1)], 1)
		if _, err := c.run("retrieve --force "+urls, "parse"); err != nil {
			return err
		}
		updated := make(chan error, 1)
		go func() {
			_, err := c.run("update")
			updated <- err
		}()
		for len(updated) == 0 {
			found, seconds, err := server.search(mix[len(times.seconds)%len(mix)])
			if err != nil {
				return err
			}
			times.note(seconds, len(found.Hits))
		}
		if err := <-updated; err != nil {
			return err
		}
		if err := c.finds(edit.word, edit.url); err != nil {
			return err
		}
	}
	return s.addLatencies("search through HTTP while update runs", server, times, measure.AtMost(0.020))
}

// measureChurn rewrites half of the pages of 4% of the sites in each round, so twice the catalog in all.
func (s scale) measureChurn() error {
	const rounds = 100
	web, err := s.serveWeb("churn", s.manySites(s.pages[0]))
	if err != nil {
		return err
	}
	in, _, err := s.buildAnew("churned", noDelay, web)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(3, 0))
	var costs measure.Series
	for range rounds {
		urls, edit := rewrite(web, random.Perm(web.Sites)[:web.Sites/25], 2)
		cost, err := in.run("arcontrol --force " + urls)
		if err == nil {
			err = in.finds(edit.word, edit.url)
		}
		if err != nil {
			return err
		}
		costs.Samples = append(costs.Samples, cost)
	}
	fresh, _, err := s.buildAnew("fresh", noDelay, web)
	if err != nil {
		return err
	}
	var sizes [2]measure.Sample
	for i, home := range []installation{in, fresh} {
		if sizes[i], err = home.size(); err != nil {
			return err
		}
	}
	if pages, err := in.indexed(); err != nil || pages != web.Pages {
		return cmp.Or(err, fmt.Errorf("%d pages are indexed after the edits, of %d", pages, web.Pages))
	}
	s.add(measure.Line{Work: "a round that rewrites 2% of " + describe(web.Shape), Unit: measure.Seconds, Ours: costs})
	s.figure("a fresh build's catalog", measure.Bytes, sizes[1].Value, measure.Target{})
	s.figure(fmt.Sprintf("the catalog after %d rounds, against that", rounds), measure.Times, sizes[0].Value/sizes[1].Value, measure.AtMost(1.5))
	return nil
}
