package markup

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// x/net/html keeps a tag's attribute names in a map, which it clears for each later tag.
const (
	longTag  = 2 << 10   // after one, the tokenizer is replaced, lest its map slow every tag
	giantTag = 256 << 10 // is left to a Skimmer, lest the map fill the memory
)

// Tokenizer gives every token of a document, by x/net/html. Scripts count as
// switched off, so the content of noscript and noframes is markup.
type Tokenizer struct {
	inner  *html.Tokenizer
	fed    int  // how much of the source inner has been given
	worn   bool // whether inner has seen a long tag
	source []byte
	at     int
	syntax Syntax
	raw    *Element // whose content the next token is
}

// Reset starts on a document.
func (z *Tokenizer) Reset(source []byte, syntax Syntax) {
	*z = Tokenizer{source: source, syntax: syntax}
	z.restart()
}

func (z *Tokenizer) restart() {
	z.fed, z.worn, z.inner = z.at, false, html.NewTokenizer((*feeder)(z))
	z.inner.AllowCDATA(z.syntax == XML)
}

// feeder is a Tokenizer as the source of its x/net/html tokenizer.
type feeder Tokenizer

func (f *feeder) Read(b []byte) (int, error) {
	if f.fed == len(f.source) {
		return 0, io.EOF
	}
	if rest := f.source[f.at:]; f.fed-f.at > giantTag && f.raw == nil && rest[0] == '<' && (isLetter(rest[1]) || rest[1] == '/' && isLetter(rest[2])) {
		return 0, html.ErrBufferExceeded
	}
	n := copy(b[:min(len(b), giantTag)], f.source[f.fed:])
	f.fed += n
	return n, nil
}

func (z *Tokenizer) skimGiantTag(t *Token) bool {
	s := Skimmer{z.source, t.Offset, z.syntax}
	found := s.Next(t)
	z.at = s.at
	z.restart()
	return found
}

// Next reads a token into t, and reports false at the document's end. It takes
// only the token's extent from x/net/html, whose accessors copy what they return.
func (z *Tokenizer) Next(t *Token) bool {
	if z.worn && z.raw == nil {
		z.restart()
	}
	kind := z.inner.Next()
	data := z.source[z.at : z.at+len(z.inner.Raw())]
	t.Offset = z.at
	z.at += len(data)
	within := z.raw
	z.raw = nil
	switch kind {
	case html.ErrorToken:
		return errors.Is(z.inner.Err(), html.ErrBufferExceeded) && z.skimGiantTag(t)
	case html.TextToken:
		t.Kind, t.Data = Text, data
		if within != nil && within.Atom != atom.Title && within.Atom != atom.Textarea {
			t.Kind = Literal
		} else if z.syntax == XML && bytes.HasPrefix(data, cdataStart) {
			t.Kind, t.Data = Literal, bytes.TrimSuffix(data[len(cdataStart):], cdataEnd)
		}
	case html.StartTagToken, html.SelfClosingTagToken:
		t.setTag(StartTag, data[1:])
		if data[len(data)-2] == '/' && !t.Is(Void) {
			t.cutAtEnd()
		}
		z.worn = z.worn || len(data) > longTag
		if t.startsRawText(z.syntax) {
			z.raw = t.Element
		} else {
			z.inner.NextIsNotRawText()
		}
	case html.EndTagToken:
		t.setTag(EndTag, data[2:])
		z.worn = z.worn || len(data) > longTag
	default:
		t.Kind, t.Data = Comment, data
	}
	return true
}
