package query

import (
	"math"

	"webindex/pkg/index"
)

// gauges hold what bounds the scores of a window's pages, in a tenth of the room of their rows.
// In a large catalog a look at each match's row would wait for memory.
type gauges struct {
	pages [index.Window]struct{ length, prestige uint16 } // rounded in the page's favour
	// above[n] has the pages whose prestige may be over n steps from the least to the most.
	above [prestigeSteps]bitmap
}

const (
	prestigeSteps = 32
	mostPrestige  = 1 + importanceWeight
	prestigeUnit  = importanceWeight / (math.MaxUint16 - 1)
)

func gaugesOf(rows *[index.Window]index.Row) *gauges {
	g := new(gauges)
	for i := range rows {
		units := uint16((prestige(rows[i].Importance)-1)/prestigeUnit) + 1
		g.pages[i].length, g.pages[i].prestige = uint16(min(rows[i].Length, math.MaxUint16)), units
		g.above[stepOf(units)].Add(i)
	}
	for n := prestigeSteps - 1; n > 0; n-- {
		g.above[n-1].Or(&g.above[n])
	}
	return g
}

func stepOf(units uint16) int { return int(units) * prestigeSteps >> 16 }

// reaching gives at least the pages with that prestige, which is from 1 to mostPrestige.
func (g *gauges) reaching(prestige float64) *bitmap {
	return &g.above[stepOf(uint16((prestige-1)/prestigeUnit))]
}

// prestige is no less than the page's.
func (g *gauges) prestige(i int) float64 { return 1 + prestigeUnit*float64(g.pages[i].prestige) }

// strength is no less than the tally's on the page.
func (g *gauges) strength(i int, t tally, perMeanLength float64) float64 {
	return t.strength(math.MaxUint32, dilution(uint32(g.pages[i].length), perMeanLength))
}

// gauges are those of the current window.
func (s *search) gauges() *gauges {
	return remembered(s, s.gauged, gaugesOf)
}
