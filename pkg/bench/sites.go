package main

import (
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
)

func sitesRows(b *bench) []row {
	five := on(func() (*realSites, error) { return b.servePackages("sites", b.sites...) })
	return []row{
		{"searchable", "arcontrol, beside wget2 plus Sphinx", five(func(r *realSites) error { return r.compareSearchable("URL to searchable", measure.Better(2)) })},
		{"retrieve", "the crawl alone, beside wget2", five((*realSites).timeRetrieve)},
		{"index", "parse plus update, beside Sphinx and Lucene", five((*realSites).timeIndexing)},
		{"recrawl", "the whole pipeline when nothing changed, beside wget2", five((*realSites).timeRecrawl)},
		{"edits", "parse plus update after 1% of the pages changed, beside all of Sphinx", five((*realSites).timeEdits)},
		{"ranking", "top 10 in process, beside Lucene and Xapian", five((*realSites).timeRanking)},
		{"passages", "top 10 with titles and passages, beside Lucene's stored text", five((*realSites).timePassages)},
		{"size", "the catalog on disk, beside Lucene's index", five((*realSites).measureSize)},
		{"memory", "the peak of each program", five((*realSites).measureMemory)},
		{"command", "one search QUERY, from start to exit", five((*realSites).timeCommand)},
		{"coverage", "what became of each page that wget2 reaches", five((*realSites).checkCoverage)},
		{"validators", "the bodies that an unchanged re-crawl downloads, from nginx's log", five((*realSites).checkValidators)},
	}
}

func (r *realSites) timeRetrieve() error {
	return r.compare(timed("retrieve"), r.stages(nil, fetching, indexing),
		against(peers.Wget2, measure.Better(2), r.crawl("wget2", peers.CrawlWget2)))
}

func (r *realSites) timeIndexing() error {
	return r.compareIndexing("parse plus update", measure.Better(2), r.indexer(r.kit.Lucene(), measure.Target{}))
}

// wget2Mirror is the folder that wget2's first crawl leaves.
func (r *realSites) wget2Mirror() (string, error) {
	return r.made("wget2-mirror", func(dir string) error {
		_, err := r.whole(func() (measure.Sample, error) { return peers.CrawlWget2(r.ctx, dir, r.urls) })()
		return err
	})
}

func (r *realSites) timeRecrawl() error {
	in, err := r.madeHome("recrawl", r.settings, r.urls)
	if err != nil {
		return err
	}
	ours := func() (measure.Sample, error) {
		sample, err := r.nginx.Counted(func() (measure.Sample, error) { return in.time("arcontrol --force") })
		if err == nil {
			err = r.checkWhole(in)
		}
		return sample, err
	}
	wget2 := func() (measure.Sample, error) {
		dir, err := r.wget2Mirror()
		if err != nil {
			return measure.Sample{}, err
		}
		measure.Settle()
		return r.nginx.Counted(func() (measure.Sample, error) { return peers.CrawlWget2(r.ctx, dir, r.urls) })
	}
	return r.compare(timed("nothing changed (counts are requests)"), r.whole(ours), against(peers.Wget2, measure.Better(3), r.whole(wget2)))
}

func (r *realSites) measureSize() error {
	in, err := r.home()
	if err != nil {
		return err
	}
	size, err := in.size()
	if err != nil {
		return err
	}
	line := measure.Line{Work: "catalog on disk", Unit: measure.Bytes, Ours: measure.Single("webindex", size), Target: measure.Better(1)}
	if r.has(peers.Lucene) {
		index, err := r.index(r.kit.Lucene())
		if err == nil {
			size, err = measure.DiskUse(index)
		}
		if err != nil {
			return err
		}
		line.Peer = measure.Single(peers.Lucene.Name, size)
	}
	r.add(line)
	return nil
}

// measureMemory gives the highest peak of all runs, since the target is a bound.
func (r *realSites) measureMemory() error {
	programs := []string{"retrieve", "parse", "update", "retrieve --force", "arcontrol --force", "hostmanage list", "search memory"}
	peaks := make([]float64, len(programs))
	var in installation
	for range r.runs {
		var err error
		if in, err = r.newHome("memory", r.settings, r.urls); err != nil {
			return err
		}
		for i, line := range programs {
			sample, err := in.run(line)
			if err != nil {
				return err
			}
			peaks[i] = max(peaks[i], sample.Peak)
		}
	}
	if err := r.checkWhole(in); err != nil {
		return err
	}
	limit := measure.AtMost(256 * measure.MB)
	for i, line := range programs {
		r.figure("peak of `"+line+"`", measure.Bytes, peaks[i], limit)
	}
	queries, err := proseQueries()
	if err != nil {
		return err
	}
	server, err := in.listen("search")
	if err != nil {
		return err
	}
	defer server.Stop()
	for _, query := range queries {
		if _, _, err := server.search(query); err != nil {
			return err
		}
	}
	peak, err := server.Peak()
	r.figure("peak of `search --listen`, after the prose queries", measure.Bytes, peak, limit)
	return err
}
