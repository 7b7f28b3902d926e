package query

import (
	"slices"
	"sort"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/page"
)

// spot is a place in a page's body to show.
type spot struct {
	position uint32
	section  int    // or -1
	words    uint64 // a bit for each of the query's words that is in sight from there
	worth    float64
}

// sight is how many positions from a spot a word may be, and still be in its excerpt.
const sight = 10

// implied is what a word is worth out of sight. One of the title goes without saying all over the page.
func (d *display) implied(bit int) float64 {
	if d.unsaid&(1<<bit) == 0 {
		return 0
	}
	return 0.96 * d.words[bit].weight
}

// passage chooses the spot to show, and gives the piece of text that holds it and its offset there. Titled has a bit for each word in the title.
func (d *display) passage(id index.PageID, stored *index.Stored, titled uint64) (best spot, piece *index.Piece, at int, err error) {
	d.found, d.unsaid, d.page = d.found[:0], titled, id
	addressed := slices.ContainsFunc(d.words, func(w *word) bool { return w.kind == addressWord && w.lists(id) })
	lacking := false // whether the body has a word that the title has not
	for bit, w := range d.words {
		w.positions, w.placed = d.positionsOn(w.positions[:0], w, id, 0), id
		positions := w.positions
		if addressed {
			positions = nil // the words of a pasted URL say nothing of what to show
		}
		d.found = append(d.found, positions)
		lacking = lacking || titled&(1<<bit) == 0 && len(positions) > 0 && positions[len(positions)-1] >= stored.ExcerptStart
	}
	// A page whose title says it all is about that as a whole, and is best shown from its top.
	fromTop := titled != 0 && !lacking
	if fromTop {
		d.unsaid = 0
	}
	best = d.bestSpot(stored.ExcerptStart, fromTop)
	if piece, at, err = d.locate(stored, best); err != nil || fromTop || best.words == 0 {
		return best, piece, at, err
	}
	// A match in a link, as in a table of contents, gives way to one nearly as good further on.
	linked := slices.ContainsFunc(piece.Marks, func(m page.Mark) bool { return m.Kind == page.LinkMark && int(m.Start) <= at && at < int(m.End) })
	if !linked {
		return best, piece, at, nil
	}
	from := best.position + 2*sight
	if next := best.section + 1; next < len(d.places) {
		from = d.places[next].Start
	}
	if later := d.bestSpot(from, false); later.worth >= 0.8*best.worth {
		best = later
		piece, at, err = d.locate(stored, best)
	}
	return best, piece, at, err
}

// locate gives the piece that holds a spot, and its offset there. It counts words from the spot's section, if that starts in the piece.
func (d *display) locate(stored *index.Stored, here spot) (*index.Piece, int, error) {
	piece, err := stored.PieceAt(here.position)
	if err != nil {
		return nil, 0, err
	}
	start, position := 0, piece.Position
	if own := here.section - piece.Section; own >= 0 && own < len(piece.Sections) {
		start, position = int(piece.Sections[own].Start), d.places[here.section].Start
	}
	return piece, start + analysis.Offset(piece.Body[start:], int(here.position-min(here.position, position))), nil
}

// bestSpot looks at the mentions of the rarest words, from a position on, for the one with most of the
// query close by, best of all in a heading; and, if fromTop, the sooner the better. Without any it gives that position.
func (d *display) bestSpot(from uint32, fromTop bool) spot {
	best := spot{position: from, section: -1}
	for bit, positions := range d.found {
		at, _ := slices.BinarySearch(positions, from)
		d.found[bit] = positions[at:]
	}
	const anchorWords, anchorsEach = 3, 200
	var rest [64][]uint32
	tried := 0
	for bit, anchors := range d.found {
		// Spots without the rarer words are worth a look only if those words stand alone.
		if len(anchors) == 0 || d.unsaid&(1<<bit) != 0 || tried >= anchorWords || tried > 0 && best.worth >= d.worthFrom(bit) {
			continue
		}
		tried++
		copy(rest[:], d.found)
		d.anchors = d.positionsOn(d.anchors[:0], d.words[bit], d.page, asTyped)
		section, typed := -1, d.anchors
		for _, anchor := range anchors[:min(len(anchors), anchorsEach)] {
			if next := section + 1; next < len(d.places) && d.places[next].Start <= anchor {
				section += sort.Search(len(d.places)-next, func(i int) bool { return d.places[next+i].Start > anchor })
			}
			here := d.spotAt(anchor, section, rest[:len(d.found)])
			if _, exact := slices.BinarySearch(typed, anchor); !exact {
				here.worth *= 0.98
			}
			if fromTop {
				here.worth *= 0.4 + 0.6/(1+float64(anchor-from)/100)
			}
			if here.worth > best.worth {
				best = here
			}
		}
	}
	return best
}

// worthFrom is what the words from one on are worth when they stand together, with those that the title implies.
func (d *display) worthFrom(first int) (worth float64) {
	for bit, w := range d.words {
		if bit >= first && len(d.found[bit]) > 0 {
			worth += w.weight
		} else {
			worth += d.implied(bit)
		}
	}
	return worth
}

// spotAt weighs an anchor. It moves the words' positions in rest on, so anchors must come in order.
func (d *display) spotAt(anchor uint32, section int, rest [][]uint32) spot {
	here, inHeading := spot{position: anchor, section: section}, 0
	var place index.Place
	if section >= 0 && anchor < d.places[section].HeadingEnd {
		place = d.places[section]
	}
	for bit, positions := range rest {
		distance := func(i int) uint32 { return max(positions[i], anchor) - min(positions[i], anchor) }
		for len(positions) > 1 && (positions[1] <= anchor || distance(1) < distance(0)) {
			positions = positions[1:]
		}
		if rest[bit] = positions; len(positions) == 0 || distance(0) > sight {
			here.worth += d.implied(bit)
			continue
		}
		here.words |= 1 << bit
		implied := d.implied(bit)
		here.worth += implied + (d.words[bit].weight-implied)*(1-0.03*float64(distance(0)))
		if positions[0] >= place.Start && positions[0] < place.HeadingEnd {
			inHeading++
		}
	}
	if inHeading > 0 {
		// The heading that is most about the words, and names them soonest, is likeliest to define them.
		share := min(1, float64(inHeading)/float64(place.HeadingEnd-place.Start))
		here.worth *= 1.1 + 0.2*share + 0.3/float64(1+max(0, int(anchor-place.Start)-inHeading))
		// Tables of contents are often lists of terms, which repeat the headings that they lead to.
		if place.Level == page.TermLevel {
			here.worth *= 0.95
		}
	}
	return here
}
