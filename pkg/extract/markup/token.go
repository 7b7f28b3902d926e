// Package markup splits HTML into tokens and tells how a browser nests them.
// Tokens are slices of the source, and the source is never changed.
package markup

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	Text    Kind = iota // may hold character references
	Literal             // text that holds none
	StartTag
	EndTag
	Comment
)

// Token is one piece of a document.
type Token struct {
	Kind Kind
	// Element and Name are those of a tag.
	*Element
	Name []byte
	// Data is the text, the comment with its delimiters, or what follows a tag's name.
	Data []byte
	// Closed is set on a start tag that ends in "/>".
	Closed bool
	// Offset is where the token starts in the source.
	Offset int
}

// Syntax is the way in which a document is written.
type Syntax bool

// The two syntaxes.
const (
	HTML Syntax = false
	XML  Syntax = true
)

// startsRawText reports whether what follows a start tag is not markup. A
// self-closed title or style is taken for SVG's, which has no content.
func (t *Token) startsRawText(syntax Syntax) bool {
	return t.Is(rawText) && !(t.Closed && (syntax == XML || t.Atom == atom.Title || t.Atom == atom.Style))
}

var cdataStart, cdataEnd = []byte("<![CDATA["), []byte("]]>")

// Tokenizer gives every token of a document, by x/net/html. Scripts count as
// switched off, so the content of noscript and noframes is markup.
type Tokenizer struct {
	inner  *html.Tokenizer
	reader bytes.Reader
	source []byte
	at     int
	syntax Syntax
	raw    *Element // whose content the next token is
}

// Reset starts on a document.
func (z *Tokenizer) Reset(source []byte, syntax Syntax) {
	*z = Tokenizer{source: source, syntax: syntax}
	z.reader.Reset(source)
	z.inner = html.NewTokenizer(&z.reader)
	z.inner.AllowCDATA(syntax == XML)
}

// Next reads a token into t, and reports false at the document's end. It takes
// only the token's extent from x/net/html, whose accessors copy what they return.
func (z *Tokenizer) Next(t *Token) bool {
	kind := z.inner.Next()
	data := z.source[z.at : z.at+len(z.inner.Raw())]
	t.Offset = z.at
	z.at += len(data)
	within := z.raw
	z.raw = nil
	switch kind {
	case html.ErrorToken:
		return false
	case html.TextToken:
		t.Kind, t.Data = Text, data
		if within != nil && within.Atom != atom.Title && within.Atom != atom.Textarea {
			t.Kind = Literal
		} else if z.syntax == XML && bytes.HasPrefix(data, cdataStart) {
			t.Kind, t.Data = Literal, bytes.TrimSuffix(data[len(cdataStart):], cdataEnd)
		}
	case html.StartTagToken, html.SelfClosingTagToken:
		t.setTag(StartTag, data[1:])
		t.Closed = kind == html.SelfClosingTagToken
		if t.startsRawText(z.syntax) {
			z.raw = t.Element
		} else {
			z.inner.NextIsNotRawText()
		}
	case html.EndTagToken:
		t.setTag(EndTag, data[2:])
	default:
		t.Kind, t.Data = Comment, data
	}
	return true
}

func (t *Token) setTag(kind Kind, fromName []byte) {
	element, length := lookup(fromName)
	t.Kind, t.Element, t.Name, t.Data = kind, element, fromName[:length], fromName[length:]
}
