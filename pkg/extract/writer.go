package extract

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// writer builds text in the form of page.Text: visible characters, with one
// space or line feed between words and none at either end.
type writer struct {
	text    []byte
	pending byte // the separator owed before the next word, or 0
}

func (w *writer) reset() { w.text, w.pending = w.text[:0], 0 }

func (w *writer) breakWord() {
	if w.pending == 0 {
		w.pending = ' '
	}
}

func (w *writer) breakLine() { w.pending = '\n' }

// write adds UTF-8, less any invalid bytes, and gives the offset of its first visible character,
// which is the length of the text if there is none.
func (w *writer) write(b []byte) (start int) {
	b = clip(b, max(0, maxText-len(w.text)))
	n, pending := len(w.text), w.pending
	out := slices.Grow(w.text, len(b)+1)[:n+len(b)+1]
	start = n
	for i := 0; i < len(b); {
		c, size := b[i], 1
		if c-'!' > '~'-'!' {
			visible, separates := false, c == ' ' || c-'\t' <= '\r'-'\t'
			if c >= utf8.RuneSelf {
				var r rune
				r, size = utf8.DecodeRune(b[i:])
				visible, separates = classify(r, n > 0 && out[n-1] >= utf8.RuneSelf)
			}
			if !visible {
				if separates && pending == 0 {
					pending = ' '
				}
				i += size
				continue
			}
		}
		if pending != 0 && n > 0 {
			out[n] = pending
			if n++; n == len(w.text)+1 {
				start = n
			}
		}
		pending = 0
		if size > 1 {
			n += copy(out[n:], b[i:i+size])
			i += size
			continue
		}
		copied := copyASCII(out[n:], b[i:])
		n, i = n+copied, i+copied
	}
	w.text, w.pending = out[:n], pending
	return start
}

// copyASCII copies from the start of src what needs no change: visible ASCII
// characters and single spaces between them. It may overwrite more of dst.
func copyASCII(dst, src []byte) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var spaceBefore uint64
	for ; n+8 <= len(src); n += 8 {
		x := binary.LittleEndian.Uint64(src[n:])
		binary.LittleEndian.PutUint64(dst[n:], x)
		spaces := ^(x + (0x80-'!')*ones) & highs
		if stops := (x|(x+ones)|^(x+(0x80-' ')*ones))&highs | spaces&(spaces<<8|spaceBefore); stops != 0 {
			n += bits.TrailingZeros64(stops) / 8
			src = src[:n]
			break
		}
		spaceBefore = spaces >> 56
	}
	for ; n < len(src) && src[n]-'!' <= '~'-'!'; n++ {
		dst[n] = src[n]
	}
	if n > 0 && src[n-1] == ' ' {
		n--
	}
	return n
}

// classify says what a character beyond ASCII is to a reader. A zero-width
// space lets a long Latin name wrap, but in Thai or Khmer it ends a word.
func classify(r rune, afterNonASCII bool) (visible, separates bool) {
	switch {
	case r <= 0xa0:
		return false, r == 0xa0 || r == 0x85
	case r == 0x200b:
		return afterNonASCII, false
	case r == 0xad, r == 0x2060, r == 0xfeff, r == utf8.RuneError, r >= 0x202a && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
		return false, false // soft hyphen, joiners, what could not be decoded, and changes of direction
	case r >= 0xe000 && r <= 0xf8ff, r >= 0x1680 && r <= 0x3000 && unicode.IsSpace(r):
		return false, true // icon fonts draw private-use characters
	}
	return true, false
}

// paragraphs splits preformatted text at its blank lines, and calls write for
// each piece; first is false where a blank line precedes it.
func paragraphs(b []byte, write func(piece []byte, first bool)) {
	from, first := 0, true
	for at := 0; ; {
		feed := bytes.IndexByte(b[at:], '\n')
		if feed < 0 {
			break
		}
		for at += feed + 1; at < len(b) && (b[at] == ' ' || b[at] == '\t' || b[at] == '\r'); {
			at++
		}
		if at < len(b) && b[at] == '\n' {
			write(b[from:at], first)
			from, first = at, false
		}
	}
	write(b[from:], first)
}

// field gives text as one clean line of at most limit bytes. It resets the writer.
func (w *writer) field(b []byte, limit int) string {
	w.reset()
	w.write(b)
	return string(clipWords(w.text, limit))
}

// clip cuts valid UTF-8 to at most limit bytes.
func clip(b []byte, limit int) []byte {
	if len(b) <= limit {
		return b
	}
	for limit > 0 && !utf8.RuneStart(b[limit]) {
		limit--
	}
	return b[:limit]
}

// clipWords is clip at the end of a word, if there is one.
func clipWords(b []byte, limit int) []byte {
	if len(b) > limit {
		if end := bytes.LastIndexAny(b[:limit+1], " \n"); end > 0 {
			return b[:end]
		}
	}
	return clip(b, limit)
}
