package markup

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// Skimmer gives the tags and comments that Tokenizer gives, several times
// faster, and skips the text between them.
type Skimmer struct {
	source []byte
	at     int
	syntax Syntax
}

// Skim starts on a document.
func Skim(source []byte, syntax Syntax) Skimmer { return Skimmer{source: source, syntax: syntax} }

// Rest is the source that follows the last token, and any raw text that it started.
func (s *Skimmer) Rest() []byte { return s.source[s.at:] }

// Next reads a tag or comment into t, and reports false at the document's end.
func (s *Skimmer) Next(t *Token) bool {
	for {
		rest := s.source[s.at:]
		if len(rest) > 0 && rest[0] != '<' {
			skip := bytes.IndexByte(rest, '<')
			if skip < 0 {
				return false
			}
			s.at += skip
			rest = rest[skip:]
		}
		if len(rest) < 3 {
			return false
		}
		t.Offset = s.at
		switch c := rest[1]; {
		case isLetter(c):
			t.setTag(StartTag, rest[1:])
			return s.finishTag(t)
		case c == '/' && isLetter(rest[2]):
			t.setTag(EndTag, rest[2:])
			return s.finishTag(t)
		case s.syntax == XML && bytes.HasPrefix(rest, cdataStart):
			s.at += through(rest, cdataEnd)
		case c == '!' || c == '?' || c == '/':
			t.Kind, t.Data = Comment, rest[:commentLength(rest)]
			s.at += len(t.Data)
			return true
		default:
			s.at++
		}
	}
}

// NextLinking is Next, but may pass over "</a>", and over the tags of elements that are neither Linking nor hold raw text.
func (s *Skimmer) NextLinking(t *Token) bool {
	rest := s.source[s.at:]
	for len(rest) > len("</a") {
		if rest[0] != '<' {
			skip := bytes.IndexByte(rest, '<')
			if skip < 0 {
				return false
			}
			rest = rest[skip:]
			continue
		}
		tag := rest[1:]
		if tag[0] == '/' {
			tag = tag[1:]
		}
		if !isLetter(tag[0]) {
			break
		}
		element, length := lookup(tag)
		if element.Is(Linking|rawText) && (element.Atom != atom.A || rest[1] != '/') {
			break
		}
		end := plainEnd(tag[length:])
		if end == 0 {
			break
		}
		rest = tag[length+end:]
	}
	s.at = len(s.source) - len(rest)
	return s.Next(t)
}

// finishTag moves past a tag and any raw text that it starts.
func (s *Skimmer) finishTag(t *Token) bool {
	if !t.cutAtEnd() {
		return false
	}
	s.at = t.End()
	if t.Kind == StartTag && t.startsRawText(s.syntax) {
		s.at += s.rawTextLength(t)
	}
	return true
}

func (s *Skimmer) rawTextLength(t *Token) int {
	rest := s.source[s.at:]
	if t.Atom == atom.Plaintext {
		return len(rest)
	}
	length := 0
	for {
		length += through(rest[length:], []byte("</"))
		if length == len(rest) {
			break
		}
		if element, n := lookup(rest[length:]); element == t.Element && length+n < len(rest) {
			length -= len("</")
			break
		}
	}
	if t.Atom == atom.Script && bytes.Contains(rest[:length], []byte("<!--")) {
		// After "<!--" a script may hold its own end tag, by rules that are best left to the tokenizer.
		var z Tokenizer
		var script Token
		z.Reset(s.source[t.Offset:], s.syntax)
		z.Next(&script)
		z.Next(&script)
		return len(script.Data)
	}
	return length
}

// commentLength measures the comment, doctype or processing instruction that starts b.
func commentLength(b []byte) int {
	if !bytes.HasPrefix(b, []byte("<!--")) {
		return through(b, []byte(">"))
	}
	end := 0
	for end < len(b) {
		end += through(b[end:], []byte(">"))
		if bytes.HasSuffix(b[:end], []byte("-->")) || bytes.HasSuffix(b[len("<!--"):end], []byte("--!>")) {
			break
		}
	}
	return end
}

// through gives the length of b up to the end of the first mark, or all of it.
func through(b, mark []byte) int {
	if at := bytes.Index(b, mark); at >= 0 {
		return at + len(mark)
	}
	return len(b)
}
