package catalog

import "math"

// Importance is PageRank within the site, in whole numbers so that the order of additions does not matter.
const (
	rankUnit      = 1 << 20 // what each indexed page brings
	rankRounds    = 16
	dampingTwenty = 17 // twentieths of its rank that a page passes on
	contentWeight = 4  // of a link in a page's content, against 1 for one in its menus

	// It is stored as a logarithm, in steps too small to show in a ranking and large enough for most to outlast an edit.
	stepsPerDoubling = 8
	evenStep         = 32 * stepsPerDoubling
)

// importanceOf turns the stored step into a multiple of the site's average.
func importanceOf(step uint32) float64 {
	if step == 0 {
		return 0
	}
	return math.Exp2((float64(step) - evenStep) / stepsPerDoubling)
}

func (e edge) weight() uint64 {
	switch {
	case e&contentEdge != 0:
		return contentWeight
	case e&conferEdge != 0:
		return 1
	}
	return 0
}

// rank gives each findable node its importance, and marks those whose changed.
func (e *editor) rank(credit []number, altered []bool) {
	type speaker struct {
		as  number
		out []edge
	}
	// Rank rests with the page that a node counts for or, for a hub that is not indexed, with the node itself.
	seat, base := make([]number, len(e.nodes)), make([]uint64, len(e.nodes))
	var speakers []speaker
	for n := range e.all() {
		if to := credit[n.number]; to != 0 && e.nodes[to].shown != 0 {
			seat[n.number] = to
		} else if e.speaks(n) {
			seat[n.number] = n.number
		}
		if n.finding.cause.indexed() {
			base[n.number] = rankUnit
		}
		if e.speaks(n) {
			speakers = append(speakers, speaker{seat[n.number], n.current().out})
		}
	}
	weights := make([]uint64, len(e.nodes))
	for _, s := range speakers {
		for _, out := range s.out {
			if to := seat[out.target()]; to != 0 && to != s.as {
				weights[s.as] += out.weight()
			}
		}
	}
	var weightOf [1 << edgeBits]uint64
	for kind := range weightOf {
		weightOf[kind] = edge(kind).weight()
	}
	ranks, next := append([]uint64(nil), base...), make([]uint64, len(base))
	for range rankRounds {
		copy(next, base)
		for _, s := range speakers {
			share, own := ranks[s.as]*dampingTwenty/20/max(weights[s.as], 1), next[s.as]
			for _, out := range s.out {
				next[seat[out.target()]] += share * weightOf[out%(1<<edgeBits)]
			}
			next[s.as] = own // a page gains nothing from links to its own duplicates
		}
		ranks, next = next, ranks
	}
	var total, pages uint64
	for i, rank := range ranks {
		if base[i] > 0 {
			total, pages = total+rank, pages+1
		}
	}
	for n := range e.all() {
		step := uint32(0)
		if rank := ranks[seat[n.number]]; n.shown != 0 && seat[n.number] != 0 && rank > 0 && total > 0 {
			step = uint32(max(math.Round(math.Log2(float64(rank)*float64(pages)/float64(total))*stepsPerDoubling)+evenStep, 1))
		}
		if step != n.importance {
			n.importance, n.dirty, altered[n.number] = step, true, true
		}
	}
}
