package update_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

var benchPages = flag.Int("pages", 20_000, "pages in the catalogs that the benchmarks build")

// feed writes a crawl of a site whose pages have little text and 30 links each, so that the catalog's share of the work shows.
func (f *fed) feed(pages, sites int) {
	const partSize = 5000
	random, h := rand.New(rand.NewPCG(uint64(f.id), 0)), f.header(spool.WholeCrawl)
	path := func(i int) string { return fmt.Sprintf("/section-%d/article-number-%d.html", i%97, i) }
	link := func(i int) string { return fmt.Sprintf("%s Article %s %s", path(i), word(i), word(i/676)) }
	visits := []visit{text("/", "home", link(0))}
	for i := range pages {
		links := []string{link((i + 1) % pages), fmt.Sprintf("http://s%d.test%s", random.IntN(sites+1), link(0))}
		for j := range 14 {
			links = append(links, "~"+link(j), link(random.IntN(pages)))
		}
		if visits = append(visits, text(path(i), fmt.Sprint("page ", i, " of ", f.id), links...)); len(visits) == partSize {
			f.write(h, nil, visits...)
			h, visits = next(h), nil
		}
	}
	f.write(h, f.end(), visits...)
}

func (r *rig) feedSites(count int) (sites []*fed) {
	r.hosts(func(db *hostdb.Hosts) (err error) {
		for i := 0; i < count && err == nil; i++ {
			host := &hostdb.Host{Root: site.URL(fmt.Sprintf("http://s%d.test/", i))}
			host.Start = host.Root
			err = db.Save(host)
			sites = append(sites, &fed{rig: r, id: host.ID, root: host.Root})
		}
		return err
	})
	for _, f := range sites {
		f.feed(*benchPages/count, count)
	}
	return sites
}

func BenchmarkFirstCrawl(b *testing.B) {
	for _, sites := range []int{1, *benchPages / 100} {
		b.Run(fmt.Sprint(sites, " sites"), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := newRig(b)
				r.feedSites(sites)
				b.StartTimer()
				r.pass()
			}
		})
	}
}

func BenchmarkOneSmallSiteAmongMany(b *testing.B) {
	r := newRig(b)
	one := r.feedSites(*benchPages / 100)[0]
	r.pass()
	for size := 90; b.Loop(); size = 190 - size {
		one.feed(size, *benchPages/100)
		r.pass()
	}
}
