package main

import (
	"fmt"
	"net/http"
	"time"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/webgen"
	"webindex/pkg/home"
	"webindex/pkg/session"
	"webindex/pkg/session/fleet"
)

func fleetRows(b *bench) []row {
	return []row{
		{"trial", "three workers on the real sites, with a worker and a broker node killed", b.holdTrial},
		{"workers", "four workers beside one, on slow servers", b.timeWorkers},
	}
}

func (b *bench) holdTrial() error {
	dir, err := b.emptyDir("trial")
	if err != nil {
		return err
	}
	trial := fleet.Trial{
		Programs: program(""), Dir: dir, Settings: excludeSources,
		Latency: time.Millisecond, Delay: time.Millisecond, LeaseTime: home.DefaultSettings().Spool.LeaseTime.Std(),
	}
	for _, p := range b.sites {
		site, err := b.fetch(p)
		if err != nil {
			return err
		}
		trial.Sites = append(trial.Sites, session.Files(site.Dir))
	}
	verdict, err := trial.Run(b.ctx)
	if err != nil {
		return err
	}
	b.figure("pages in one machine's catalog", measure.Number, float64(verdict.Pages), measure.AtLeast(1))
	b.figure("pages that differ in the fleet's", measure.Number, float64(verdict.Differ), measure.AtMost(0))
	b.figure("requests repeated after the kills", measure.Number, float64(verdict.Repeated), measure.Target{})
	b.reportConduct(verdict.Conduct)
	return nil
}

func (b *bench) reportConduct(seen session.Conduct) {
	b.figure("requests while a server had two connections", measure.Number, float64(seen.SecondConnections), measure.AtMost(0))
	b.figure("requests after a short gap", measure.Number, float64(seen.ShortGaps), measure.AtMost(0))
}

func (b *bench) timeWorkers() error {
	const connections, latency = 4, 100 * time.Millisecond
	shape := webgen.Shape{Pages: 64 * 40, Sites: 64}
	web, err := b.generate("workers", shape)
	if err == nil {
		err = web.Serve(b.ctx, &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(latency)
			web.ServeHTTP(w, r)
		})})
	}
	if err != nil {
		return err
	}
	settings := fmt.Sprintf("%s[crawl]\ntotal-connections = %d\n[spool]\n", noDelay, connections)
	with := func(workers int) work {
		return atLeast(shape.Pages, "pages", func() (sample measure.Sample, err error) {
			dir, err := b.emptyDir("workers")
			if err != nil {
				return sample, err
			}
			f, err := fleet.Start(b.ctx, program(""), dir, settings, workers)
			if err != nil {
				return sample, err
			}
			defer f.Close()
			if err := f.Add(b.ctx, web.Roots()); err != nil {
				return sample, err
			}
			start := time.Now()
			if err := f.Crawl(b.ctx, func() error { return nil }); err != nil {
				return sample, err
			}
			sample.Value = time.Since(start).Seconds()
			sample.Count, err = installation{b.ctx, f.Home.Dir}.indexed()
			return sample, err
		})
	}
	work := fmt.Sprintf("four workers of %d connections: %s, %s a request", connections, describe(shape), latency)
	return b.compare(timed(work), with(4), rival{name: "one worker", target: measure.Better(3.5), run: with(1)})
}
