package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"webindex/pkg/program"
	"webindex/pkg/web"
)

// style is the parameters of a terminal's escape sequence for how text looks.
type style string

const (
	plain      style = ""
	heading    style = "1"
	faint      style = "2"
	address    style = "36"
	match      style = "1;33"
	widestLine       = 100
)

// printer writes hits for a person. Off a terminal, it neither colours nor wraps them.
type printer struct {
	out    *bufio.Writer
	colour bool
	width  int // 0 for no limit

	indent, column int
}

func newPrinter(to *os.File) *printer {
	p := &printer{out: bufio.NewWriter(to)}
	if width, _, err := term.GetSize(int(to.Fd())); err == nil {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		p.width = min(width, widestLine)
	}
	return p
}

func (p *printer) print(result *web.Result) error {
	if result.Corrected != "" {
		p.line(plain, "Showing results for: "+result.Corrected)
	}
	if result.Notice != "" {
		p.line(plain, result.Notice)
	}
	digits := len(fmt.Sprint(len(result.Hits)))
	for i, hit := range result.Hits {
		if hit.Partial && (i == 0 || !result.Hits[i-1].Partial) {
			p.line(faint, "These pages have only some of the words:")
		}
		p.write(faint, fmt.Sprintf("%*d. ", digits, i+1))
		p.indent = digits + len(". ")
		p.hit(hit)
		p.indent = 0
		p.endLine()
	}
	switch total := web.Count(result.Total, "result"); {
	case result.Total == 0:
		p.line(plain, "No results for: "+result.Query)
	case result.Estimated:
		p.line(faint, fmt.Sprintf("%d of about %s", len(result.Hits), total))
	case result.Total > len(result.Hits):
		p.line(faint, fmt.Sprintf("%d of %s", len(result.Hits), total))
	default:
		p.line(faint, total)
	}
	return p.out.Flush()
}

func (p *printer) hit(hit web.Hit) {
	p.pieces(heading, hit.Highlights.Title)
	if hit.Section != "" {
		p.wrap(faint, " › ")
		p.pieces(plain, hit.Highlights.Section)
	}
	if hit.Pinned {
		p.wrap(faint, " (pinned)")
	}
	p.endLine()
	p.line(address, hit.Link)
	if len(hit.Highlights.Excerpt) > 0 {
		p.pieces(plain, hit.Highlights.Excerpt)
		p.endLine()
	}
	for _, reason := range hit.Explanation {
		sign := "+"
		if reason.Factor {
			sign = "×"
		}
		p.line(faint, fmt.Sprintf("%s %7.3f  %s", sign, reason.Value, reason.What))
	}
	if len(hit.Explanation) > 0 {
		p.line(faint, fmt.Sprintf("= %7.3f", hit.Score))
	}
}

func (p *printer) pieces(base style, pieces []web.Piece) {
	for _, piece := range pieces {
		if piece.Match {
			p.wrap(match, piece.Text)
		} else {
			p.wrap(base, piece.Text)
		}
	}
}

// wrap breaks lines between words and, in text without spaces, between letters.
func (p *printer) wrap(look style, text string) {
	if p.width <= 2*p.indent {
		p.write(look, text)
		return
	}
	for word := range strings.SplitAfterSeq(text, " ") {
		parts := []string{word}
		if runewidth.StringWidth(word) > p.width/2 {
			parts = strings.Split(word, "")
		}
		for _, part := range parts {
			if width := runewidth.StringWidth(strings.TrimSpace(part)); width > 0 && p.column+width >= p.width {
				p.endLine()
			}
			p.write(look, part)
		}
	}
}

// write is the one way out, so crawled text cannot act on the terminal.
func (p *printer) write(look style, text string) {
	if text = program.Printable(text); text == "" {
		return
	}
	if p.column == 0 {
		text = strings.Repeat(" ", p.indent) + text
	}
	p.column += runewidth.StringWidth(text)
	if p.colour && look != plain {
		text = "\x1b[" + string(look) + "m" + text + "\x1b[0m"
	}
	_, _ = p.out.WriteString(text) // Flush reports it
}

func (p *printer) line(look style, text string) {
	p.write(look, text)
	p.endLine()
}

func (p *printer) endLine() {
	_ = p.out.WriteByte('\n')
	p.column = 0
}
