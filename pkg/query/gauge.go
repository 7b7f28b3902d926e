package query

import (
	"math"
	"math/bits"

	"webindex/pkg/index"
)

// gauges hold what bounds the scores of a window's pages, in a twentieth of the room of their rows.
// In a large catalog a look at each match's row would wait for memory.
type gauges struct {
	pages [index.Window]struct{ length, prestige uint8 } // as steps, rounded in the page's favour
	// from[n] has the pages whose prestige is n × coarseSteps steps or more.
	from [steps / coarseSteps]bitmap
}

const (
	steps, coarseSteps = 256, 16
	mostPrestige       = 1 + importanceWeight
	// A step of length is a float32's exponent and the first 4 bits of its fraction.
	lengthShift, firstLength = 23 - 4, 127 << 4
)

// Every page at a step is at least this long, and has at most this prestige.
var stepLengths, stepPrestiges = func() (lengths, prestiges [steps]float32) {
	for step := range uint32(steps) {
		lengths[step] = math.Float32frombits((firstLength+step)<<lengthShift) - 1
		prestiges[step] = 1 + importanceWeight*float32(step+1)/steps
	}
	return lengths, prestiges
}()

func prestigeStep(prestige float64) uint8 {
	return uint8(min(max(prestige-1, 0)/importanceWeight*steps, steps-1))
}

func gaugesOf(rows *[index.Window]index.Row) *gauges {
	g := new(gauges)
	for i := range rows {
		page := &g.pages[i]
		page.length = uint8(min(math.Float32bits(float32(rows[i].Length)+1)>>lengthShift-firstLength, steps-1))
		page.prestige = prestigeStep(prestige(rows[i].Importance))
		g.from[page.prestige/coarseSteps].Add(i)
	}
	for n := len(g.from) - 1; n > 0; n-- {
		g.from[n-1].Or(&g.from[n])
	}
	return g
}

// gauges are those of the current window.
func (s *search) gauges() *gauges { return remembered(s, s.gauged, gaugesOf) }

// reaching gives at least the pages that have that prestige.
func (g *gauges) reaching(prestige float64) *bitmap {
	return &g.from[prestigeStep(prestige)/coarseSteps]
}

// sums are, for the pages of a window, no less than what some of the query's words add to their scores.
type sums [index.Window]float32

// add takes in a word, for the pages that have it.
func (sums *sums) add(w *word, pages *bitmap, g *gauges, perMeanLength float64) {
	weight, perWord, tallies := float32(w.weight), float32(lengthEffect*perMeanLength), w.tallies
	for used := pages.Used(); used != 0; used &= used - 1 {
		at := bits.TrailingZeros32(used) % len(pages)
		for rest := pages[at] & w.found[at]; rest != 0; rest &= rest - 1 {
			i := at*64 + bits.TrailingZeros64(rest)%64
			t := tallies[i]
			sums[i] += weight * strengthOf(t, float32(t.body)/unit, 1-lengthEffect+perWord*stepLengths[g.pages[i].length])
		}
	}
}

// addEach adds the same to all the pages that are in both sets.
func (sums *sums) addEach(worth float64, pages, others *bitmap) {
	both := *pages
	both.And(others)
	for i := range both.All {
		sums[i] += float32(worth)
	}
}

// prune drops and counts the pages that fall short of floor even with rest. It takes no branch on which they are.
func (sums *sums) prune(pages *bitmap, g *gauges, rest, floor float64) (dropped int) {
	more, least := float32(rest), float32(floor)
	for used := pages.Used(); used != 0; used &= used - 1 {
		at, short := bits.TrailingZeros32(used)%len(pages), uint64(0)
		for left := pages[at]; left != 0; left &= left - 1 {
			i := at*64 + bits.TrailingZeros64(left)%64
			margin := (sums[i]+more)*stepPrestiges[g.pages[i].prestige] - least
			short |= left & -left & uint64(int32(math.Float32bits(margin))>>31)
		}
		pages[at], dropped = pages[at]&^short, dropped+bits.OnesCount64(short)
	}
	return dropped
}
