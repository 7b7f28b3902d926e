package query

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"sort"
	"strings"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// display makes what is shown of the hits of one plan.
type display struct {
	*search
	words []*word           // the rarest first
	forms map[string]uint64 // a bit for each of the words that a term stands for
	found [][]uint32        // each word's positions on the current page
}

func (s *search) newDisplay(p *plan) *display {
	d := &display{search: s, words: slices.Clone(p.words), forms: map[string]uint64{}}
	slices.SortStableFunc(d.words, func(x, y *word) int { return cmp.Compare(y.weight, x.weight) })
	d.words = d.words[:min(len(d.words), 64)]
	for bit, w := range d.words {
		for i := range w.sources {
			if term := w.sources[i].Term; i == 0 || term != w.sources[i-1].Term {
				d.forms[term] |= 1 << bit
			}
		}
	}
	return d
}

// highlights finds the query's words in a text, and gives a bit for each that it found.
func (d *display) highlights(text string) (ranges []Range, words uint64) {
	for t := range analysis.Tokens(text) {
		bits := d.forms[t.Term(text)]
		if words |= bits; bits == 0 {
			continue
		}
		if last := len(ranges) - 1; last >= 0 && t.Start <= ranges[last].End {
			ranges[last] = Range{min(ranges[last].Start, t.Start), max(ranges[last].End, t.End)}
		} else {
			ranges = append(ranges, Range{t.Start, t.End})
		}
	}
	return ranges, words
}

func (d *display) fill(hit *Hit) error {
	id := index.PageID(hit.ID)
	stored, err := d.reader.Stored(id)
	if err != nil {
		return err
	}
	row := d.rowOf(id)
	hit.URL, hit.Type, hit.Language, hit.Modified = stored.URL, stored.Type, stored.Head.Language, row.Time()
	d.places = stored.Outline(d.places[:0])
	if hit.Title, err = d.title(stored); err != nil {
		return err
	}
	hit.TitleHighlights, _ = d.highlights(hit.Title)
	if row.Flags&page.NoSnippet != 0 {
		return nil
	}
	best := d.bestSpot(id, row, stored)
	piece, err := stored.PieceAt(best.position)
	if err != nil {
		return err
	}
	floor := 0 // the offset in the piece before which the excerpt must not start
	if best.words != 0 && best.section >= 0 {
		if floor, err = d.nameSection(hit, stored, piece, best.section); err != nil {
			return err
		}
	}
	if source := d.view.sites[row.Site].excerpt; source != site.ExcerptBody && stored.Head.Description != "" {
		hit.Excerpt = clip(stored.Head.Description, maxDescription)
		var held uint64
		if hit.Highlights, held = d.highlights(hit.Excerpt); source == site.ExcerptDescription || best.words&^held == 0 {
			return nil
		}
	}
	at := analysis.Offset(piece.Body, int(best.position-min(best.position, piece.Position)))
	if stored.ExcerptStart > piece.Position && best.position-stored.ExcerptStart < leadIn {
		floor = max(floor, analysis.Offset(piece.Body, int(stored.ExcerptStart-piece.Position)))
	}
	hit.Excerpt = excerpt(piece.Body, min(floor, at), at)
	hit.Highlights, _ = d.highlights(hit.Excerpt)
	return nil
}

// title is the page's own, else its first heading, else the end of its URL.
func (d *display) title(stored *index.Stored) (string, error) {
	if stored.Head.Title != "" {
		return clip(stored.Head.Title, maxTitle), nil
	}
	if len(d.places) > 0 && d.places[0].HeadingEnd > d.places[0].Start {
		piece, err := stored.PieceOf(0)
		if err != nil || len(piece.Sections) > 0 {
			return heading(piece, 0), err
		}
	}
	name := path.Base(stored.URL.Path())
	if name == "/" {
		return stored.URL.Host(), nil
	}
	if plain, err := url.PathUnescape(name); err == nil && !strings.ContainsFunc(plain, unprintable) {
		name = plain
	}
	return clip(name, maxTitle), nil
}

func heading(piece *index.Piece, section int) string {
	if piece == nil {
		return ""
	}
	s := piece.Sections[section]
	return clip(piece.Body[s.Start:s.HeadingEnd], maxTitle)
}

// nameSection gives the hit its section, and the offset at which that starts in piece, or 0 if in an earlier one.
func (d *display) nameSection(hit *Hit, stored *index.Stored, piece *index.Piece, section int) (start int, err error) {
	holder := piece
	if section < piece.Section {
		if holder, err = stored.PieceOf(section); err != nil {
			return 0, err
		}
	}
	if section -= holder.Section; section < 0 || section >= len(holder.Sections) {
		return 0, nil
	}
	hit.Section, hit.Anchor = heading(holder, section), holder.Sections[section].Anchor
	hit.SectionHighlights, _ = d.highlights(hit.Section)
	if holder == piece {
		start = int(holder.Sections[section].Start)
	}
	return start, nil
}

// spot is a place in a page's body to show.
type spot struct {
	position uint32
	section  int    // or -1
	words    uint64 // a bit for each of the query's words that is in sight from there
	worth    float64
}

// sight is how many positions from a spot a word may be, and still be in its excerpt.
const sight = 10

// bestSpot looks at the mentions of the rarest words for the one with most of the
// query close by, best of all in a heading. Without any it gives the body's opening.
func (d *display) bestSpot(id index.PageID, row *index.Row, stored *index.Stored) spot {
	best := spot{position: stored.ExcerptStart, section: -1}
	d.found = d.found[:0]
	for _, w := range d.words {
		positions := d.positions(w, id, row)
		at, _ := slices.BinarySearch(positions, stored.ExcerptStart)
		d.found = append(d.found, positions[at:])
	}
	const anchorWords, anchorsEach = 3, 200
	var rest [64][]uint32
	tried := 0
	for bit, anchors := range d.found {
		// Spots without the rarer words are worth a look only if those words stand alone.
		if len(anchors) == 0 || tried >= anchorWords || tried > 0 && best.worth >= d.worthFrom(bit) {
			continue
		}
		tried++
		copy(rest[:], d.found)
		section := -1
		for _, anchor := range anchors[:min(len(anchors), anchorsEach)] {
			if next := section + 1; next < len(d.places) && d.places[next].Start <= anchor {
				section += sort.Search(len(d.places)-next, func(i int) bool { return d.places[next+i].Start > anchor })
			}
			if here := d.spotAt(anchor, section, rest[:len(d.found)]); here.worth > best.worth {
				best = here
			}
		}
	}
	return best
}

// worthFrom is what the words from one on are worth when they stand together.
func (d *display) worthFrom(bit int) (worth float64) {
	for i, w := range d.words[bit:] {
		if len(d.found[bit+i]) > 0 {
			worth += w.weight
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
			continue
		}
		here.words |= 1 << bit
		here.worth += d.words[bit].weight * (1 - 0.03*float64(distance(0)))
		if positions[0] >= place.Start && positions[0] < place.HeadingEnd {
			inHeading++
		}
	}
	if inHeading > 0 {
		// The heading that is most about the words, and names them soonest, is likeliest to define them.
		share := min(1, float64(inHeading)/float64(place.HeadingEnd-place.Start))
		here.worth *= 1.1 + 0.2*share + 0.3/float64(1+max(0, int(anchor-place.Start)-inHeading))
	}
	return here
}
