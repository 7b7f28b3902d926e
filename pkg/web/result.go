package web

import (
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"webindex/pkg/page"
	"webindex/pkg/program"
	"webindex/pkg/query"
	"webindex/pkg/site"
)

// Result is an answer as search --json, the API, the page and the widget all get it.
type Result struct {
	Query     string `json:"query"`
	Total     int    `json:"total"`
	Estimated bool   `json:"estimated,omitempty"`
	Corrected string `json:"corrected,omitempty"`
	Notice    string `json:"notice,omitempty"`
	Hits      []Hit  `json:"hits"`
}

// Hit is one page of a Result. All its strings are plain text.
type Hit struct {
	URL     site.URL `json:"url"`
	Title   string   `json:"title"`
	Excerpt string   `json:"excerpt"`
	Score   float64  `json:"score"`

	Link      string        `json:"link"`    // URL, with the fragment of the best section
	Address   string        `json:"address"` // URL, for people to read
	Section   string        `json:"section,omitempty"`
	Type      page.Type     `json:"type,omitempty"`
	Language  page.Language `json:"language,omitempty"`
	Direction Direction     `json:"direction"`
	Modified  time.Time     `json:"modified,omitzero"`
	Partial   bool          `json:"partial,omitempty"`
	Pinned    bool          `json:"pinned,omitempty"`

	Highlights  Highlights     `json:"highlights"`
	Explanation []query.Reason `json:"explanation,omitempty"`
}

// Highlights are a hit's texts, cut where the query's words start and end.
// Unlike offsets, pieces mean the same in every programming language.
type Highlights struct {
	Title   []Piece `json:"title"`
	Section []Piece `json:"section,omitempty"`
	Excerpt []Piece `json:"excerpt,omitempty"` // less a start that repeats Section
}

// Piece is a run of text that either matches the query or does not.
type Piece struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Direction is a value of HTML's attribute dir.
type Direction string

// The directions.
const (
	LeftToRight Direction = "ltr"
	RightToLeft Direction = "rtl"
)

func resultOf(text string, answer *query.Answer) *Result {
	result := &Result{
		Query: text, Total: answer.Total, Estimated: answer.Estimated, Corrected: answer.Corrected,
		Notice: strings.Join(answer.Notices, " "), Hits: make([]Hit, len(answer.Hits)),
	}
	for i, found := range answer.Hits {
		hit := Hit{
			URL: found.URL, Title: found.Title, Excerpt: found.Excerpt, Score: found.Score,
			Link: string(found.URL), Address: readable(found.URL), Type: found.Type, Language: found.Language,
			Direction: directionOf(found.Title + found.Excerpt), Modified: found.Modified, Partial: found.Partial, Pinned: found.Pinned,
			Highlights:  Highlights{Title: cut(found.Title, found.TitleHighlights), Excerpt: cut(found.Excerpt, found.Highlights)},
			Explanation: found.Explanation,
		}
		if found.Anchor != "" {
			hit.Link += "#" + escapeAnchor(found.Anchor)
		}
		if (found.Anchor != "" || len(found.SectionHighlights) > 0) && !repeats(found.Section, found.Title) {
			hit.Section, hit.Highlights.Section = found.Section, cut(found.Section, found.SectionHighlights)
			hit.Highlights.Excerpt = skip(hit.Highlights.Excerpt, echo(found.Section, found.Excerpt))
		}
		result.Hits[i] = hit
	}
	return result
}

func escapeAnchor(anchor string) string { return (&url.URL{Fragment: anchor}).EscapedFragment() }

// repeats reports whether a heading says nothing that the title does not start or end with.
func repeats(heading, title string) bool {
	bare := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }), " ")
	}
	heading, title = bare(heading), bare(title)
	return heading == "" || strings.HasPrefix(title+" ", heading+" ") || strings.HasSuffix(title, " "+heading)
}

// echo is the length of the heading, with or without its number, where the excerpt starts with it; else 0.
func echo(heading, excerpt string) int {
	for _, said := range []string{heading, strings.TrimLeft(heading, "0123456789. \u00a0")} {
		if said != "" && strings.HasPrefix(excerpt, said+" ") {
			return len(said) + 1
		}
	}
	return 0
}

// skip drops the first n bytes of the pieces.
func skip(pieces []Piece, n int) []Piece {
	for ; len(pieces) > 0 && n >= len(pieces[0].Text); pieces = pieces[1:] {
		n -= len(pieces[0].Text)
	}
	if len(pieces) > 0 {
		pieces[0].Text = pieces[0].Text[n:]
	}
	return pieces
}

func cut(text string, matches []query.Range) []Piece {
	pieces := make([]Piece, 0, 2*len(matches)+1)
	done := 0
	add := func(end int, match bool) {
		if end > done {
			pieces, done = append(pieces, Piece{text[done:end], match}), end
		}
	}
	for i, match := range matches {
		if i == 0 || text[matches[i-1].End:match.Start] != " " {
			add(match.Start, false)
		}
		// Words that follow each other make one piece.
		if i+1 == len(matches) || text[match.End:matches[i+1].Start] != " " {
			add(match.End, true)
		}
	}
	add(len(text), false)
	return pieces
}

// readable is a URL without its scheme, and with its letters unescaped.
func readable(u site.URL) string {
	target := u.Target()
	if plain, err := url.PathUnescape(target); err == nil && utf8.ValidString(plain) {
		target = program.Printable(plain)
	}
	return u.Host() + strings.TrimSuffix(target, "/")
}

// directionOf goes by the share of letters, where dir=auto would go by the first:
// a passage of Arabic may well start with the name of a command.
func directionOf(text string) Direction {
	letters, rightToLeft := 0, 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
			if isRightToLeft(r) {
				rightToLeft++
			}
		}
	}
	if 4*rightToLeft > letters {
		return RightToLeft
	}
	return LeftToRight
}

func isRightToLeft(r rune) bool {
	return r >= '\u0590' && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// DirectionOf is that of the hit's title or section, which may be left untranslated, or be mostly names.
func (h Hit) DirectionOf(heading string) Direction {
	if h.Direction == RightToLeft && strings.ContainsFunc(heading, isRightToLeft) {
		return RightToLeft
	}
	return directionOf(heading)
}

// unfinished reports whether the query's last word was only ever found as the start of longer ones.
func (r *Result) unfinished() bool {
	words := strings.Fields(strings.ToLower(r.Query))
	if len(words) == 0 {
		return false
	}
	last, extended := words[len(words)-1], false
	for _, hit := range r.Hits {
		for _, pieces := range [][]Piece{hit.Highlights.Title, hit.Highlights.Section, hit.Highlights.Excerpt} {
			for _, piece := range pieces {
				if !piece.Match {
					continue
				}
				for word := range strings.FieldsSeq(strings.ToLower(piece.Text)) {
					if word == last {
						return false
					}
					extended = extended || strings.HasPrefix(word, last)
				}
			}
		}
	}
	return extended
}
