package query

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// display makes what is shown of the hits of one plan.
type display struct {
	*search
	words    []*word           // the rarest first
	forms    map[string]uint64 // a bit for each of the words that a term stands for
	initials [256]bool         // of those terms, with the bit that tells ASCII's cases apart set
	found    [][]uint32        // each word's positions on the current page
	unsaid   uint64            // a bit for each word that its title spares a passage from showing
	page     index.PageID      // the current one
}

func (s *search) newDisplay(p *plan) *display {
	d := &display{search: s, words: slices.Clone(p.words), forms: map[string]uint64{}}
	slices.SortStableFunc(d.words, func(x, y *word) int { return cmp.Compare(y.weight, x.weight) })
	d.words = d.words[:min(len(d.words), 64)]
	for bit, w := range d.words {
		for i := range w.sources {
			if term := w.sources[i].Term; term != "" && (i == 0 || term != w.sources[i-1].Term) {
				d.forms[term] |= 1 << bit
				d.initials[term[0]|0x20] = true
			}
		}
	}
	return d
}

// highlights finds the query's words in a text, and gives a bit for each that it found.
func (d *display) highlights(text string) (ranges []Range, words uint64) {
	for t := range analysis.Tokens(text) {
		if first := text[t.Start]; first < utf8.RuneSelf && !d.initials[first|0x20] {
			continue
		}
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
	var titled uint64
	hit.TitleHighlights, titled = d.highlights(hit.Title)
	if row.Flags&page.NoSnippet != 0 {
		return nil
	}
	best, piece, at, err := d.passage(id, stored, titled)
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
