// Package analysis answers: which terms does this text hold?
//
// Text is cut in two steps, the same for pages and queries. NextSpan finds runs
// of bytes that may hold words, which is quick; Split takes one span apart, and
// depends on nothing else, so that an indexer can remember its result.
package analysis

import "unicode/utf8"

// Version changes whenever the same text would give other terms. The index is then remade from stored text.
const Version = 1

// maxSpan cuts runs without a space, so that no span costs much to split or to remember.
const maxSpan = 2048

const (
	inSpan = 1 << iota
	trailing
	involved // makes a span more than one plain word
)

var byteClass = func() (class [256]uint8) {
	for c := range class {
		switch {
		case c >= utf8.RuneSelf, c == '_', c == '+', c == '#':
			class[c] = inSpan | involved
		case c >= '0' && c <= '9', c|0x20 >= 'a' && c|0x20 <= 'z':
			class[c] = inSpan
		case c == '.', c == '-', c == '\'':
			class[c] = inSpan | trailing | involved
		}
	}
	return class
}()

// NextSpan finds the first span of text[from:]. Where there is none, start and end are len(text).
func NextSpan(text string, from int) (start, end int) {
	for start = from; start < len(text); start++ {
		class := byteClass[text[start]]
		// The dot of "f().g" does not start a name as that of ".NET" does.
		if class == 0 || class&trailing != 0 && start > 0 && (text[start-1] == ')' || text[start-1] == ']') {
			continue
		}
		window := text[:min(len(text), start+maxSpan)]
		for end = start + 1; end < len(window) && byteClass[window[end]] != 0; end++ {
		}
		scanned := end
		for end-start > maxSpan-utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		for end > start && byteClass[text[end-1]]&trailing != 0 {
			end--
		}
		if end > start {
			return start, end
		}
		start = scanned - 1
	}
	return len(text), len(text)
}
