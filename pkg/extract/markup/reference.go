package markup

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html"
)

const (
	longestReference = 40
	referenceMemory  = 4096
)

// Unescaper replaces character references. It remembers what x/net/html made of
// each, so that the usual ones cost no allocation. The zero value is ready.
type Unescaper struct {
	known  map[string]string
	buffer []byte
}

// Text unescapes text. The result is good until the next call.
func (u *Unescaper) Text(b []byte) []byte { return u.unescape(b, false) }

// Value unescapes an attribute's value, where "?a=1&copy=2" stays as it is.
// The result is good until the next call.
func (u *Unescaper) Value(b []byte) []byte { return u.unescape(b, true) }

func (u *Unescaper) unescape(b []byte, inValue bool) []byte {
	at := bytes.IndexByte(b, '&')
	if at < 0 {
		return b
	}
	out := u.buffer[:0]
	for ; at >= 0; at = bytes.IndexByte(b, '&') {
		end := at + 1
		numeric := end < len(b) && b[end] == '#'
		if numeric {
			end++
		}
		for end < len(b) && end-at < longestReference && isAlphanumeric(b[end]) {
			end++
		}
		if end < len(b) && b[end] == ';' {
			end++
		}
		meaning, last := u.meaning(b[at:end]), b[end-1]
		partial := meaning[len(meaning)-1] == last && utf8.RuneCountInString(meaning) > 1
		if inValue && !numeric && (partial || last != ';' && end < len(b) && b[end] == '=') {
			out = append(out, b[:end]...)
		} else {
			out = append(append(out, b[:at]...), meaning...)
		}
		b = b[end:]
	}
	u.buffer = append(out, b...)
	return u.buffer
}

func (u *Unescaper) meaning(reference []byte) string {
	meaning, ok := u.known[string(reference)]
	if !ok {
		if u.known == nil || len(u.known) >= referenceMemory {
			u.known = map[string]string{}
		}
		text := string(reference)
		meaning = html.UnescapeString(text)
		u.known[text] = meaning
	}
	return meaning
}
