package extract

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode"

	"webindex/pkg/page"
)

// longestTitleLine is the longest first line that stands in for a title.
const longestTitleLine = 120

// readPlain adds plain text to the draft: a blank line separates blocks, and
// a line that is underlined with = or - is a heading.
func (w *walker) readPlain(text []byte) {
	paragraphs(text, func(piece []byte, _ bool) {
		w.breakLine()
		piece = bytes.TrimSpace(piece)
		if first, rest, _ := bytes.Cut(piece, []byte("\n")); isRule(first) {
			piece = rest
		}
		first, rest, _ := bytes.Cut(piece, []byte("\n"))
		second, rest, _ := bytes.Cut(rest, []byte("\n"))
		if isRule(second) && len(first) <= longestTitleLine && len(w.sections) < maxSections {
			level := uint8(2)
			if bytes.Contains(second, []byte("=")) {
				level = 1
			}
			start := w.write(first)
			w.sections = append(w.sections, page.Section{Start: uint32(start), HeadingEnd: uint32(w.offset()), Level: level})
			w.breakLine()
			piece = rest
		}
		w.write(piece)
	})
}

func isRule(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) >= 3 && strings.IndexByte("=-~*", line[0]) >= 0 && bytes.Count(line, line[:1]) == len(line)
}

// titleLine gives the first line with a letter in it, if that is short and near the start.
func (w *walker) titleLine(text []byte) string {
	for line := range bytes.Lines(clip(text, 4096)) {
		if bytes.ContainsFunc(line, unicode.IsLetter) {
			if title := w.scratch.field(line, maxTitle); len(title) <= longestTitleLine {
				return title
			}
			break
		}
	}
	return ""
}

// Printed is the text of a PDF. Blank lines separate the blocks of its pages.
type Printed struct {
	Title, Subject, Keywords string
	Language                 string
	Modified                 time.Time
	Pages                    []string
	Outline                  []Bookmark // in order of page
}

// Bookmark is an entry of a PDF's outline.
type Bookmark struct {
	Title string
	Page  int // from 0
	Level int // from 1
}

// readPrinted adds a PDF to the draft. Each page after the first starts a section
// without a heading, and each bookmark whose title is found on its page one with;
// their anchors open the file at that page.
func (w *walker) readPrinted(p *Printed) {
	outline := p.Outline
	const searched = 64 << 10 // bytes of a page, for each title
	for number, text := range p.Pages {
		at := len(w.text)
		paragraphs([]byte(text), func(piece []byte, _ bool) {
			w.breakLine()
			w.write(piece)
		})
		at = len(w.text) - len(w.words(span{int32(at), w.offset()}))
		anchor := "page=" + strconv.Itoa(number+1)
		if number > 0 {
			w.sections = append(w.sections, page.Section{Start: uint32(at), HeadingEnd: uint32(at), Level: 6, Anchor: anchor})
		}
		for ; len(outline) > 0 && outline[0].Page <= number; outline = outline[1:] {
			title := w.scratch.field([]byte(outline[0].Title), maxHeading)
			if found := bytes.Index(clip(w.text[at:], searched), []byte(title)); found >= 0 && title != "" {
				at += found + len(title)
				w.sections = append(w.sections, page.Section{Start: uint32(at - len(title)), HeadingEnd: uint32(at),
					Level: uint8(min(max(outline[0].Level, 1), 6)), Anchor: anchor})
			}
		}
	}
	w.title.set(w.scratch.field([]byte(p.Title), maxTitle), declared)
	if len(p.Pages) > 0 {
		w.title.set(w.titleLine([]byte(p.Pages[0])), implied)
	}
	w.description.set(w.scratch.field([]byte(p.Subject), maxDescription), declared)
	w.keywords.set(w.scratch.field([]byte(p.Keywords), maxDescription), declared)
	w.setLanguage([]byte(p.Language), declared)
	w.modified.set(p.Modified, declared)
}
