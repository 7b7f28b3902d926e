package console

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/operate"
	"webindex/pkg/spool"
)

func TestProgressDuringTheConsolesOwnRun(t *testing.T) {
	asked := time.Now()
	before, during, ended, later := asked.Add(-time.Hour), asked.Add(time.Second), asked.Add(time.Minute), asked.Add(time.Hour)
	running, failed := run{Asked: asked}, run{Asked: asked, Ended: ended, Failed: true, Output: "why"}
	for name, test := range map[string]struct {
		recorded operate.Phase
		at       time.Time
		ours     run
		want     operate.Phase
		output   string
	}{
		"an earlier crawl is not this one":     {operate.Finished, before, running, operate.Waiting, ""},
		"cron's crawl is running already":      {operate.Crawling, before, running, operate.Crawling, ""},
		"not searchable until arcontrol ends":  {operate.Finished, during, running, operate.Indexing, ""},
		"arcontrol failed before any request":  {operate.Finished, before, failed, operate.Failed, "why"},
		"update had something to say":          {operate.Finished, during, failed, operate.Finished, "why"},
		"a later crawl does not inherit words": {operate.Finished, later, failed, operate.Finished, ""},
	} {
		p := progressPage{Crawl: operate.Crawl{Phase: test.recorded, Fetch: spool.Progress{Started: test.at, At: test.at}}}
		if got := p.during(test.ours); got.Phase != test.want || got.Output != test.output {
			t.Errorf("%s: got %s with %q, want %s with %q", name, got.Phase, got.Output, test.want, test.output)
		}
	}
}

func TestChartHoldsItsBars(t *testing.T) {
	for pages, top := range map[int]int{0: 2, 1: 2, 31: 40, 527: 600, 1169: 1200, 2000: 2000, 2001: 4000} {
		c := chartOf([]catalog.CrawlCount{{Pages: pages}})
		if bar := c.Bars[0]; c.Top != top || bar.Y < 0 || bar.Height <= 0 {
			t.Errorf("%d pages: top %d, want %d; bar %+v", pages, c.Top, top, bar)
		}
	}
}

func TestPaginate(t *testing.T) {
	for page, want := range map[string]listing[int]{
		"x":  {First: 1, Last: 50, Next: "sites/1/pages?find=a%26b&page=2"},
		"99": {First: 101, Last: 101, Previous: "sites/1/pages?find=a%26b&page=2"},
	} {
		got := paginate(httptest.NewRequest(http.MethodGet, "/sites/1/pages?find=a%26b&page="+page, nil), make([]int, 101))
		if got.First != want.First || got.Last != want.Last || got.Previous != want.Previous || got.Next != want.Next || len(got.Items) != want.Last-want.First+1 {
			t.Errorf("page %s: got %+v, want %+v", page, got, want)
		}
	}
}
