package webgen

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Lengths are log-normal: half of the pages have under 300 words, and the mean is 450.
const (
	medianWords = 300
	wordsSpread = 0.9
	fewestWords = 30
	mostWords   = 20_000
)

const (
	fanOut    = 16 // a site is a tree, and each page lists so many children
	menuItems = 10
	folders   = 24
)

// A theme's styles and icons have no text, but are half of a real page's bytes. With them the mean page has 10 KB.
var (
	themeStyle = "<style>" + strings.Repeat(".menu .item > .item-link:hover { color: #1a4f8b; margin: 0 0.5rem; }\n", 35) + "</style>"
	themeIcons = strings.Repeat(`<div class="tool"><span class="icon" aria-hidden="true"><svg viewBox="0 0 24 24"><path d="M3 6h18v2H3zm0 5h18v2H3z"/></svg></span></div>`, 20)
)

// subject gives a page's topics; the first few are its title. Edits keep them.
func subject(page int) (topics [8]word, titled int) {
	d := seeded(titleStream, page)
	for i := range topics {
		topics[i] = d.topic()
	}
	return topics, 2 + d.below(4)
}

func appendTitle(text []byte, page int) []byte {
	topics, titled := subject(page)
	return appendWords(text, topics[:titled])
}

// body gives a page's words, which depend on its number and version but not on the web's layout.
func body(page int, version uint32) []word {
	d := seeded(bodyStream, page|int(version)<<32)
	topics, _ := subject(page)
	words := make([]word, int(min(max(medianWords*math.Exp(wordsSpread*d.normal()), fewestWords), mostWords)))
	for i := range words {
		switch roll := d.below(100); {
		case roll < 8:
			words[i] = topics[d.below(len(topics))]
		case roll < 20 && i > 0:
			words[i] = words[i-1].successor()
		default:
			words[i] = d.word()
		}
	}
	return words
}

// appendPath gives the path of a page within its site.
func (w *Web) appendPath(text []byte, page int) []byte {
	local := page % w.SitePages()
	if text = append(text, '/'); local == 0 {
		return text
	}
	d := seeded(titleStream, page)
	text = append(word(100+local%folders).append(text), '/')
	text = append(d.topic().append(text), '-')
	return append(strconv.AppendInt(text, int64(local), 10), ".html"...)
}

// markup is a page being written.
type markup struct {
	*Web
	text  []byte
	page  int
	first int // the site's first page
	links dice
}

func (m *markup) add(parts ...string) {
	for _, part := range parts {
		m.text = append(m.text, part...)
	}
}

func (m *markup) item(page int) {
	m.add(`<li class="item"><a class="item-link" href="`)
	m.text = append(m.appendPath(m.text, page), `">`...)
	m.text = append(appendTitle(m.text, page), "</a></li>\n"...)
}

// popular picks one of n things, the early ones far more often, which gives links their power law.
func (d *dice) popular(n int) int { return min(int(math.Pow(float64(n+1), d.fraction()))-1, n-1) }

// link opens a link in running text: most stay on the site, some go to another, and a few leave the web.
func (m *markup) link() {
	m.add(`<a href="`)
	switch roll := m.links.below(100); {
	case roll < 85:
		m.text = m.appendPath(m.text, m.first+m.links.popular(m.SitePages()))
	case roll < 95:
		m.add(m.URL(m.links.popular(m.Sites)*m.SitePages() + m.links.popular(m.SitePages())))
	default:
		m.add(Stranger(m.links.popular(max(m.Pages/20, 1))))
	}
	m.add(`">`)
}

// Stranger is the URL of a host outside the web. Its name never resolves.
func Stranger(number int) string {
	return fmt.Sprintf("http://%s%d.test/", word(200+number%5000), number)
}

func (m *markup) paragraph(words []word) {
	m.add("<p>")
	for len(words) > 0 {
		sentence := words[:min(6+m.links.below(20), len(words))]
		words = words[len(sentence):]
		if len(sentence) > 3 && m.links.below(4) == 0 {
			m.link()
			m.text = append(appendWords(m.text, sentence[:3]), "</a> "...)
			sentence = sentence[3:]
		}
		m.text = append(appendWords(m.text, sentence), ". "...)
	}
	m.add("</p>\n")
}

// appendHTML writes a page: a menu, sections of paragraphs with links, the list of its children, and a footer.
func (w *Web) appendHTML(text []byte, page int, version uint32) []byte {
	local, title := page%w.SitePages(), string(appendTitle(nil, page))
	m := markup{Web: w, text: text, page: page, first: page - local, links: seeded(linkStream, page|int(version)<<32)}
	m.add(`<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>`, title, `</title>`,
		`<meta name="viewport" content="width=device-width, initial-scale=1">`, themeStyle, `</head><body><header>`, themeIcons, `<nav><ul class="menu">`)
	for i := range min(menuItems, w.SitePages()) {
		m.item(m.first + i)
	}
	m.add(`</ul></nav></header><main><h1>`, title, "</h1>\n")
	if version > 0 {
		m.add("<p>", marker(page, version), "</p>")
	}
	for words, n := body(page, version), 1; len(words) > 0; n++ {
		if n%4 == 0 && len(words) > 20 {
			m.add(`<h2 id="part`, strconv.Itoa(n/4), `">`)
			m.text, words = append(appendWords(m.text, words[:4]), "</h2>\n"...), words[4:]
		}
		length := min(30+m.links.below(80), len(words))
		m.paragraph(words[:length])
		words = words[length:]
	}
	m.add("<ul>")
	for child := local*fanOut + 1; child <= local*fanOut+fanOut && child < w.SitePages(); child++ {
		m.item(m.first + child)
	}
	for i := range w.Strangers {
		m.add(`<li><a href="`, Stranger(page*w.Strangers+i), `">`, word(200+i).String(), "</a></li>\n")
	}
	m.add(`</ul></main><footer><nav><ul class="pager">`)
	for _, neighbour := range []int{max(local-1, 0) / fanOut, max(local-1, 0), min(local+1, w.SitePages()-1)} {
		m.item(m.first + neighbour)
	}
	m.add("</ul></nav></footer></body></html>\n")
	return m.text
}

// marker is a word that only this version of this page holds.
func marker(page int, version uint32) string { return Marker(page<<16 | int(version)) }

// Marker spells a number as a word that no text holds and no stemmer changes.
func Marker(number int) string {
	text := []byte("zq")
	for ; number > 0; number /= 10 {
		text = append(text, "bcfghjkmpv"[number%10])
	}
	return string(text) + "x"
}
