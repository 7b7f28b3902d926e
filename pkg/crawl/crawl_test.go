package crawl

import (
	"fmt"
	"runtime"
	"testing"

	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// BenchmarkOpenLargeJob gives the memory that a crawl needs for each known URL.
func BenchmarkOpenLargeJob(b *testing.B) {
	const urls = 1_000_000
	known := make([]spool.Known, urls)
	for i := range known {
		known[i] = spool.Known{
			URL: site.URL(fmt.Sprintf("http://a.test/manual/%s/page-%d.html", word(i/100), i)), Depth: 4, Kept: true,
			Validators: page.Validators{ETag: `"5f3a2b1c-1234"`, LastModified: "Mon, 02 Jan 2006 15:04:05 GMT", Hash: page.Hash{1}},
		}
	}
	r := newRig(b)
	stamp, c := r.queue(jobFor("http://a.test/"), known...), r.crawler()
	for b.Loop() {
		job, err := c.Open(b.Context(), stamp)
		must(b, err)
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/urls, "B/URL")
		runtime.KeepAlive(job)
	}
}
