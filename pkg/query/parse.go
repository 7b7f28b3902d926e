package query

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type itemKind uint8

const (
	textItem   itemKind = iota // what stands between two spaces
	phraseItem                 // what stands between quotes
	allItem                    // its items side by side
	anyItem                    // its items with OR between
)

// operator is the name before a colon, or "".
type operator string

const (
	siteOperator     operator = "site"
	titleOperator    operator = "title"
	urlOperator      operator = "url"
	filetypeOperator operator = "filetype"
	langOperator     operator = "lang"
	afterOperator    operator = "after"
	beforeOperator   operator = "before"
)

var operators = []operator{siteOperator, titleOperator, urlOperator, filetypeOperator, langOperator, afterOperator, beforeOperator}

// item is a part of a query as it was typed.
type item struct {
	kind     itemKind
	operator operator
	excluded bool
	text     string
	start    int // of text, in the query
	items    []item
}

// filters reports whether the item is about a page's address, kind or date and not its words.
func (it *item) filters() bool {
	return it.operator != "" && it.operator != titleOperator && it.operator != urlOperator
}

const quotes = `"“”„«»＂`

// parser reads any text as a query: what does not fit the syntax is words, and what is left open closes at the end.
type parser struct {
	text string
	at   int
}

func parse(text string) item {
	p := parser{text: text}
	query := p.group("", 0)
	// Someone who types only -Xmx or -rf wants to read about it.
	if !slices.ContainsFunc(query.items, func(it item) bool { return !it.excluded || it.kind != textItem || it.operator != "" }) {
		for i, it := range query.items {
			query.items[i] = item{text: "-" + it.text, start: it.start - 1}
		}
	}
	return query
}

func (p *parser) peek() (rune, int) { return utf8.DecodeRuneInString(p.text[p.at:]) }

func (p *parser) group(inherited operator, depth int) item {
	var items []item
	for ignored := 0; p.at < len(p.text); {
		r, size := p.peek()
		switch {
		case r == ')' && depth > 0 && ignored == 0:
			p.at += size
			return item{kind: allItem, items: joinAlternatives(items)}
		case r == ')':
			p.at, ignored = p.at+size, max(0, ignored-1)
		case r == '(' && depth >= MaxNesting:
			p.at, ignored = p.at+size, ignored+1
		case unicode.IsSpace(r):
			p.at += size
		default:
			items = append(items, p.operand(inherited, depth))
		}
	}
	return item{kind: allItem, items: joinAlternatives(items)}
}

func (p *parser) operand(inherited operator, depth int) item {
	it := item{operator: inherited}
	if rest := p.text[p.at:]; len(rest) > 1 && rest[0] == '-' && rest[1] != '-' && rest[1] != ')' && !startsWithSpace(rest[1:]) {
		it.excluded, p.at = true, p.at+1
	}
	if name, value, found := strings.Cut(p.text[p.at:min(len(p.text), p.at+12)], ":"); found && value != "" && !startsWithSpace(value) {
		if typed := operator(strings.ToLower(name)); slices.Contains(operators, typed) {
			it.operator, p.at = typed, p.at+len(name)+1
		}
	}
	r, size := p.peek()
	if r == '(' && depth < MaxNesting {
		p.at += size
		group := p.group(it.operator, depth+1)
		group.excluded = it.excluded
		return group
	}
	ends := func(r rune) bool {
		return unicode.IsSpace(r) || r == '(' || r == ')' || strings.ContainsRune(quotes, r)
	}
	if strings.ContainsRune(quotes, r) {
		it.kind, p.at = phraseItem, p.at+size
		ends = func(r rune) bool { return strings.ContainsRune(quotes, r) }
	} else if word, _, _ := strings.Cut(p.text[p.at:], " "); it.operator == siteOperator || strings.Contains(word, "://") {
		ends = endOfURL()
	}
	it.start, it.text = p.at, p.text[p.at:]
	if end := strings.IndexFunc(it.text, ends); end >= 0 {
		it.text = it.text[:end]
	}
	if p.at += len(it.text); it.kind == phraseItem {
		_, size = p.peek()
		p.at += size
	}
	return it
}

// endOfURL lets a URL keep the parentheses that it opens.
func endOfURL() func(rune) bool {
	open := 0
	return func(r rune) bool {
		switch r {
		case '(':
			open++
		case ')':
			open--
		}
		return open < 0 || unicode.IsSpace(r) || r == '"'
	}
}

func startsWithSpace(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(r)
}

// joinAlternatives reads OR and AND as operators where they stand between two items. OR binds tighter.
func joinAlternatives(items []item) (joined []item) {
	for i := 0; i < len(items); i++ {
		it := items[i]
		between := it.kind == textItem && !it.excluded && len(joined) > 0 && i+1 < len(items)
		switch {
		case between && it.text == "AND":
		case between && (it.text == "OR" || it.text == "|"):
			last := &joined[len(joined)-1]
			if last.kind != anyItem {
				*last = item{kind: anyItem, items: []item{*last}}
			}
			i++
			last.items = append(last.items, items[i])
		default:
			joined = append(joined, it)
		}
	}
	return joined
}
