package query

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lengths of what is shown, in bytes.
const (
	maxTitle       = 300
	maxDescription = 400
	excerptLength  = 260
	leadIn         = 90 // the most that an excerpt shows before its match
)

const ellipsis = "…"

func unprintable(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }

// clip puts a text on one line, and cuts it, between words if it can, to about limit bytes.
func clip(text string, limit int) string {
	if len(text) > limit {
		end := limit
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		if space := strings.LastIndexAny(text[:end+1], " \n"); space > limit*3/4 {
			end = space
		}
		text = text[:end] + ellipsis
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\n", " "))
}

// excerpt shows body around the offset at, from the start of its sentence if that is near, and from no earlier than floor.
func excerpt(body string, floor, at int) string {
	start := max(floor, at-leadIn)
	for start < at && !utf8.RuneStart(body[start]) {
		start++
	}
	lead, sentence := body[start:at], -1
	for _, end := range [...]string{"\n", ". ", "? ", "! ", "。"} {
		if i := strings.LastIndex(lead, end); i >= 0 {
			sentence = max(sentence, i+len(end))
		}
	}
	if sentence >= 0 || start == floor {
		return clip(body[start+max(sentence, 0):], excerptLength)
	}
	return ellipsis + clip(body[start+strings.IndexByte(lead, ' ')+1:], excerptLength)
}
