package query

import (
	"fmt"
	"slices"
	"strings"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

// compiler turns a query as typed into nodes.
type compiler struct {
	*search
	text string
	// relaxed makes nodes for partial matches.
	relaxed bool
	// splitAll lets the parts of any word stand in for it.
	splitAll bool
	// split holds the words that are on no page, and are looked for by their parts.
	split map[string]bool

	used       int
	position   int      // in the query, counting stop words
	chain      []placed // the words to be rewarded for nearness, in order
	typed      []typedWord
	plain      []string // the text of the items that a title might consist of
	loosened   bool     // whether relaxed would make a difference
	splittable bool     // whether splitAll would
	stopped    bool     // whether a stop word was left out
}

// placed is a word, or the ends of a phrase, with its positions in the query.
type placed struct {
	first, last *word
	start, end  int
}

// typedWord is a word that may turn out to be misspelt: the bytes [start, end) of the query.
type typedWord struct {
	unit       *typedUnit
	term       string
	start, end int
	reach      reach
}

// setting is what an item inherits from those around it.
type setting struct {
	field    index.Field
	excluded bool
	// exact is set within a URL or a synonym, which are neither corrected nor loosened.
	exact bool
}

var topLevel = setting{field: index.Body}

func (c *compiler) item(it *item, in setting) (n *node) {
	if c.used >= MaxWords {
		c.notify(fmt.Sprintf("Only the first %d words of the query were used.", MaxWords))
		return nil
	}
	in.excluded = in.excluded || it.excluded
	switch it.operator {
	case titleOperator:
		in.field = index.Title
	case urlOperator:
		in.field = index.URL
	}
	switch {
	case it.kind == allItem:
		required, optional := c.items(it.items, in)
		n = allOf(append(required, optional...)...)
	case it.kind == anyItem:
		n = c.alternatives(it.items, in)
	case it.filters():
		c.used++
		n = c.filter(it)
	case it.kind == phraseItem || in.field == index.URL:
		n = c.phrase(it, in)
	default:
		if n = c.address(it, in); n == nil {
			n = allOf(c.words(it, in)...)
		}
	}
	if n != nil && it.excluded {
		return not(n)
	}
	return n
}

// alternatives keeps its items out of the chain, since they are not meant to stand together.
func (c *compiler) alternatives(items []item, in setting) *node {
	var nodes []*node
	chain, plain := c.chain, c.plain
	for i := range items {
		nodes = append(nodes, c.item(&items[i], in))
		c.chain, c.plain = chain, plain
	}
	c.position += nearReach
	return anyOf(nodes...)
}

// items compiles items that stand side by side. The optional ones are those that a partial match may lack.
func (c *compiler) items(items []item, in setting) (required, optional []*node) {
	repeated := map[operator][]*node{}
	for i := 0; i < len(items); i++ {
		it := &items[i]
		if n, taken := c.synonyms(items[i:], in); n != nil {
			optional, i = append(optional, n), i+taken-1
		} else if it.isBare() && c.used < MaxWords {
			if n = c.address(it, in); n != nil {
				required = append(required, n)
			} else {
				optional = append(optional, c.words(it, in)...)
			}
		} else if n = c.item(it, in); it.filters() && !it.excluded && it.operator != afterOperator && it.operator != beforeOperator {
			// No page is on two sites, so two of these can only mean either.
			repeated[it.operator] = append(repeated[it.operator], n)
		} else if it.kind >= allItem && it.onlyWords() {
			optional = append(optional, n)
		} else {
			required = append(required, n)
		}
	}
	for _, name := range operators {
		required = append(required, anyOf(repeated[name]...))
	}
	return present(required), present(optional)
}

func (it *item) isBare() bool { return it.kind == textItem && it.operator == "" && !it.excluded }

func (it *item) onlyWords() bool {
	return it.isBare() || it.kind >= allItem && !it.excluded && !slices.ContainsFunc(it.items, func(child item) bool { return !child.onlyWords() })
}

// maxSynonymItems is the most words that a synonym is recognised by.
const maxSynonymItems = 6

// synonyms compiles the longest run of items from the first that has synonyms in the view.
func (c *compiler) synonyms(items []item, in setting) (n *node, taken int) {
	if len(c.view.synonyms) == 0 || in.exact || c.used >= MaxWords {
		return nil, 0
	}
	var others []string
	text := ""
	for i := 0; i < min(len(items), maxSynonymItems) && items[i].isBare(); i++ {
		text += " " + items[i].text
		if group := c.view.synonyms[analysis.Stoplist{}.Name(text)]; group != nil {
			others, taken = group, i+1
		}
	}
	if taken == 0 {
		return nil, 0
	}
	// The words are the operator's own, so they are right though no page has them.
	in.exact = true
	var words []*node
	for i := range items[:taken] {
		words = append(words, c.words(&items[i], in)...)
	}
	nodes, saved, most := []*node{allOf(words...)}, *c, 0.0
	nodes[0].scoring(func(w *word) { most += w.weight })
	for _, other := range others {
		var alternative *node
		if strings.Contains(other, " ") {
			alternative = c.phrase(&item{text: other}, in)
		} else {
			alternative = allOf(c.words(&item{text: other}, in)...)
		}
		// However rare a synonym is, it is worth less than what was typed.
		sum := 0.0
		alternative.scoring(func(w *word) { sum += w.weight })
		alternative.scoring(func(w *word) { w.weight *= synonymWorth * min(1, max(most, minWeight)/sum) })
		nodes, *c = append(nodes, alternative), saved
	}
	return anyOf(nodes...), taken
}

const minWeight = 0.01

// address compiles a pasted URL: its page, or else pages that mention it. It is nil for any other item.
func (c *compiler) address(it *item, in setting) *node {
	text := strings.Trim(it.text, "<>,;")
	host, _, _ := strings.Cut(text, "/")
	host, _, _ = strings.Cut(host, ":")
	known := strings.Contains(text, "://") ||
		(strings.Contains(host, ".") || host == "localhost") && len(c.keySet(index.DomainKey(strings.ToLower(host))).lists) > 0
	if !known || in.field != index.Body {
		return nil
	}
	u, err := site.Parse(text)
	if err != nil {
		return nil
	}
	spelled, _, found := c.pageAt(u, c.bounds())
	if !found && text == host {
		return nil
	}
	in.exact = true
	mention := c.phrase(it, in)
	if !found {
		return mention
	}
	page := c.newWord(addressWord, c.keySet(index.URLKey(spelled)).lists)
	page.weight, page.label = addressScore, string(u)
	return anyOf(leaf(page), mention)
}
