package console

import (
	"webindex/pkg/catalog"
)

// chartBars is how many of the latest crawls a chart shows, and leastSlots how many it leaves room for.
const chartBars, leastSlots = 40, 10

// chart is a bar for each crawl, in percent of the plot.
type chart struct {
	Top, Half       int // pages at the top of the plot, and at its middle
	Bars            []bar
	First, Last     catalog.CrawlCount
	Partial, Failed bool // some crawl was
}

type bar struct {
	catalog.CrawlCount
	X, Y, Width, Height float64
}

func chartOf(history []catalog.CrawlCount) *chart {
	if len(history) == 0 {
		return nil
	}
	history = history[max(0, len(history)-chartBars):]
	c, most := &chart{First: history[0], Last: history[len(history)-1]}, 0
	for _, crawl := range history {
		most = max(most, crawl.Pages)
	}
	c.Half = roundUp((most + 1) / 2)
	c.Top = 2 * c.Half
	slot := 100 / float64(max(len(history), leastSlots))
	for i, crawl := range history {
		height := max(100*float64(crawl.Pages)/float64(c.Top), 1.5)
		c.Bars = append(c.Bars, bar{crawl, slot * (float64(i) + 0.15), 100 - height, slot * 0.7, height})
		c.Partial, c.Failed = c.Partial || !crawl.Complete && !crawl.Failed, c.Failed || crawl.Failed
	}
	return c
}

// roundUp gives the least number from n up that is one digit followed by zeros.
func roundUp(n int) int {
	unit := 1
	for unit*10 < n {
		unit *= 10
	}
	return max((n+unit-1)/unit, 1) * unit
}
