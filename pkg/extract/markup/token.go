// Package markup splits HTML into tokens and tells how a browser nests them.
// Tokens are slices of the source, and the source is never changed.
package markup

import (
	"bytes"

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
	// Closed is set on a start tag that ends in "/>", unless its element is void.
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
	empty := t.Closed && (syntax == XML || t.Atom == atom.Title || t.Atom == atom.Style)
	return t.Is(rawText) && !empty
}

var cdataStart, cdataEnd = []byte("<![CDATA["), []byte("]]>")

func (t *Token) setTag(kind Kind, fromName []byte) {
	element, length := lookup(fromName)
	t.Kind, t.Element, t.Name, t.Data, t.Closed = kind, element, fromName[:length], fromName[length:], false
}

// End is where a tag ends in the source.
func (t *Token) End() int {
	if t.Kind == EndTag {
		return t.Offset + len("</") + len(t.Name) + len(t.Data)
	}
	return t.Offset + len("<") + len(t.Name) + len(t.Data)
}

// plainEnd measures what follows a tag's name, through its ">", if that shows
// without reading the attributes; else it gives 0. Such a tag is not Closed.
func plainEnd(b []byte) int {
	if len(b) > 0 && b[0] == '>' {
		return 1
	}
	// A quote that follows neither "=" nor a space opens no value, so only single quotes could hide this ">".
	end := bytes.IndexByte(b, '>')
	if end < 2 || b[end-1] != '"' || class[b[end-2]]&space != 0 || b[end-2] == '=' || bytes.IndexByte(b[:end], '\'') >= 0 {
		return 0
	}
	return end + 1
}

// cutAtEnd cuts a tag's data after its ">" and sets Closed. It reports false if the tag never ends.
func (t *Token) cutAtEnd() bool {
	if end := plainEnd(t.Data); end > 0 {
		t.Data = t.Data[:end]
		return true
	}
	rest, valueEnd := t.Data, -1
	for len(rest) > 0 && rest[0] != '>' {
		var value []byte
		if _, value, rest = NextAttribute(rest); len(value) > 0 {
			valueEnd = cap(t.Data) - cap(value) + len(value)
		}
	}
	if len(rest) == 0 {
		return false
	}
	end := len(t.Data) - len(rest)
	t.Closed = end > 0 && t.Data[end-1] == '/' && valueEnd != end && !t.Is(Void)
	t.Data = t.Data[:end+1]
	return true
}
