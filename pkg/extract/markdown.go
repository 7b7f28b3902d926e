package extract

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

// The HTML within Markdown is kept, since it is read as a page and never shown.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
})

var (
	frontMatter = regexp.MustCompile(`^(?:---|\+\+\+)[ \t]*\r?\n([\w-]+ ?[:=](?s:.*?))\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\r?\n|$)`)
	frontField  = regexp.MustCompile(`(?m)^(title|description|keywords|language|date) ?[:=][ \t]*["'\[]?(.*?)["'\]]?[ \t]*\r?$`)
)

// renderMarkdown turns Markdown into HTML, and its front matter into a title
// and meta tags. Past the limits, only the HTML within it counts as markup.
func renderMarkdown(text []byte) []byte {
	unrendered := func() []byte { return append([]byte("<pre>"), text...) }
	if len(text) > maxMarkdown || markdownWork(text) > maxMarkdownWork {
		return unrendered()
	}
	var out bytes.Buffer
	if front := frontMatter.FindSubmatch(text); front != nil {
		text = text[len(front[0]):]
		for _, field := range frontField.FindAllSubmatch(front[1], -1) {
			if name, value := string(field[1]), html.EscapeString(string(field[2])); name == "title" {
				fmt.Fprintf(&out, "<title>%s</title>", value)
			} else {
				fmt.Fprintf(&out, `<meta name="%s" content="%s">`, name, value)
			}
		}
	}
	if err := markdown().Convert(text, &out); err != nil {
		return unrendered()
	}
	return out.Bytes()
}

// markdownWork bounds the steps that goldmark takes beyond linear time: within
// a paragraph it may scan the rest for each sign, and fill each row of a table
// to the width of the first.
func markdownWork(text []byte) (work int) {
	paragraphs(text, func(piece []byte, _ bool) {
		for _, sign := range []string{"[", "<", "*", "_", "~", "`"} {
			work += bytes.Count(piece, []byte(sign)) * len(piece)
		}
		widest := 0
		for line := range bytes.Lines(piece) {
			lead := len(line) - len(bytes.TrimLeft(line, " \t>-+*.)0123456789"))
			work += 20 * lead * lead
			widest = max(widest, bytes.Count(line, []byte("|")))
			work += cellWork * widest
		}
	})
	return work
}

const cellWork = 10_000
