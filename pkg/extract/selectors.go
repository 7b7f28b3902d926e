package extract

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"webindex/pkg/extract/markup"
	"webindex/pkg/site"
)

// choice is a set of what a site's selectors do to an element.
type choice uint8

const (
	include choice = 1 << iota
	exclude
	startExcerpt
)

// selection holds the chosen elements of a page, by the offset of their start tag.
type selection map[int]choice

type selector struct {
	cascadia.SelectorGroup
	choice choice
}

type selectors []selector

func compileSelectors(settings *site.Settings) (all selectors, err error) {
	for c, list := range map[choice][]site.Selector{
		include: settings.IncludeSelectors, exclude: settings.ExcludeSelectors, startExcerpt: {settings.ExcerptStart},
	} {
		for _, text := range list {
			if text == "" {
				continue
			}
			group, err := cascadia.ParseGroup(string(text))
			if err != nil {
				return nil, fmt.Errorf("%q is not a CSS selector: %w", text, err)
			}
			all = append(all, selector{group, c})
		}
	}
	return all, nil
}

// choose matches the selectors against a page. It fails past a limit, since to
// read the page without them would index what the operator left out.
func (all selectors) choose(ctx context.Context, s source) (selection, error) {
	if len(all) == 0 {
		return nil, nil
	}
	elements, err := buildTree(s)
	if err != nil {
		return nil, err
	}
	chosen, deadline := selection{}, time.Now().Add(maxSelectorTime)
	for _, e := range elements {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return nil, fmt.Errorf("matching the site's CSS selectors took over %v", maxSelectorTime)
		}
		for _, selector := range all {
			if selector.Match(e.Node) {
				chosen[e.offset] |= selector.choice
			}
		}
	}
	return chosen, nil
}

// documentOffset stands for the html and body elements, which a page need not spell out.
const documentOffset = -1

type placedNode struct {
	*html.Node
	offset int
}

// buildTree gives a page's elements, linked into a tree and nested as the walker
// nests them. html.Parse cannot serve: it refuses deep pages and keeps no offsets.
func buildTree(s source) ([]placedNode, error) {
	add := func(parent *html.Node, name string) *html.Node {
		node := &html.Node{Type: html.ElementNode, Data: name, DataAtom: atom.Lookup([]byte(name))}
		parent.AppendChild(node)
		return node
	}
	root := add(&html.Node{Type: html.DocumentNode}, "html")
	head, body := add(root, "head"), add(root, "body")
	elements, open := []placedNode{{root, documentOffset}, {body, documentOffset}}, []*html.Node{body}
	var (
		z         markup.Tokenizer
		t         markup.Token
		nesting   markup.Nesting
		unescaper markup.Unescaper
		inHead    = true
	)
	z.Reset(s.text, s.syntax)
	nesting.Reset(s.syntax)
	for nodes := 0; z.Next(&t); nodes++ {
		if nodes > maxSelectorNodes {
			return nil, fmt.Errorf("it has over %d tags, texts and attributes, too many to match the site's CSS selectors", maxSelectorNodes)
		}
		switch t.Kind {
		case markup.Comment:
		case markup.EndTag:
			nesting.End(&t)
			open = open[:nesting.Depth()+1]
		case markup.StartTag:
			nesting.Imply(&t)
			open = open[:nesting.Depth()+1]
			parent, node := open[len(open)-1], body
			switch {
			case t.Atom == atom.Html:
				node = root
			case t.Atom == atom.Head:
				node = head
			case t.Atom != atom.Body:
				if inHead = inHead && belongsInHead(t.Atom); inHead {
					parent = head
				} else if t.Atom == atom.Tr && parent.DataAtom == atom.Table {
					parent = impliedBody(parent, add)
				}
				node = add(parent, strings.ToLower(string(t.Name)))
				elements = append(elements, placedNode{node, t.Offset})
			}
			for name, value, rest := markup.NextAttribute(t.Data); name != nil && nodes <= maxSelectorNodes; name, value, rest = markup.NextAttribute(rest) {
				node.Attr = append(node.Attr, html.Attribute{Key: strings.ToLower(string(name)), Val: string(unescaper.Value(value))})
				nodes++
			}
			if nesting.Open(&t) {
				open = append(open, node)
			}
		default:
			if parent := open[len(open)-1]; parent.DataAtom != atom.Table {
				parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(unescaper.Text(t.Data))})
			}
		}
	}
	return elements, nil
}

func belongsInHead(a atom.Atom) bool {
	return a == atom.Title || a == atom.Meta || a == atom.Link || a == atom.Base || a == atom.Script || a == atom.Style
}

// impliedBody gives the tbody that a browser puts around a table's bare rows.
func impliedBody(table *html.Node, add func(*html.Node, string) *html.Node) *html.Node {
	if last := table.LastChild; last != nil && last.DataAtom == atom.Tbody {
		return last
	}
	return add(table, "tbody")
}

func (w *walker) applySelection(c choice, f *frame) {
	f.included = c&include != 0
	if c&exclude != 0 {
		f.state |= deselected
	}
	if c&startExcerpt != 0 && !w.excerptFound {
		w.excerptFound, w.excerptStart = true, w.offset()
	}
}
