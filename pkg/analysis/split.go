package analysis

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Role is what a token is to the text that it came from.
type Role uint8

// The roles. Every position has exactly one Word or Character.
const (
	Word      Role = iota // letters, digits and underscores: HashMap, pg_stat_activity
	Compound              // words with the punctuation that makes them a name: os.path.join, --force, C++
	Part                  // a piece of a word: Hash, stat
	Character             // one character of a script written without spaces
	Pair                  // such a character and the next
)

// Token is the bytes [Start, End) of a text. A Compound comes before its words, and a Word before its parts.
type Token struct {
	Start, End int
	Position   int
	Role       Role
}

const (
	maxTerm  = 120 // bytes of a term that count
	maxParts = 12  // a word with more is data, not a name
)

// Term is the token as the index spells it.
func (t Token) Term(text string) string {
	term := Fold(text[t.Start:t.End])
	return term[:termLength(term)]
}

// AppendTerm appends the Term.
func (t Token) AppendTerm(b []byte, text string) []byte {
	folded := appendFold(b, text[t.Start:t.End])
	return folded[:len(b)+termLength(folded[len(b):])]
}

// termLength cuts a long term between characters.
func termLength[T string | []byte](term T) int {
	length := min(len(term), maxTerm)
	for length < len(term) && length > 0 && !utf8.RuneStart(term[length]) {
		length--
	}
	return length
}

// Tokens gives all tokens of a text, with positions from 0.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		var buffer [16]Token
		position := 0
		for start, end := NextSpan(text, 0); start < end; start, end = NextSpan(text, end) {
			tokens, width := Split(buffer[:0], text[start:end])
			for _, t := range tokens {
				if !yield(Token{start + t.Start, start + t.End, position + t.Position, t.Role}) {
					return
				}
			}
			position += width
		}
	}
}

// Offset finds the first byte of the word at a position. Past the last word it gives len(text).
func Offset(text string, position int) int {
	var buffer [16]Token
	for start, end := 0, 0; ; {
		end, position = skipPlain(text, end, position)
		if start, end = NextSpan(text, end); start == end {
			return len(text)
		}
		if position > 0 && isPlain(text[start:end]) {
			position--
			continue
		}
		tokens, width := Split(buffer[:0], text[start:end])
		if position < width {
			return start + tokens[slices.IndexFunc(tokens, func(t Token) bool { return t.Position >= position })].Start
		}
		position -= width
	}
}

// skipPlain passes over at most n spans of nothing but ASCII letters and digits, from the end of a span on, and
// gives where it stopped and how many of n are left. It does not branch on where words end, which is hard to foresee.
func skipPlain(text string, from, n int) (at, left int) {
	inWord := uint8(0)
	text = text[:min(len(text), from+maxSpan)] // a longer run is several spans
	for at = from; at < len(text) && n > 0; at++ {
		class := byteClass[text[at]]
		if class&involved != 0 {
			break
		}
		n, inWord = n-int(inWord&^class), class
	}
	// The word that it stopped in is not counted yet.
	for inWord != 0 && at > from && byteClass[text[at-1]] != 0 {
		at--
	}
	return at, n
}

// isPlain reports whether a span is one ASCII word.
func isPlain(span string) bool {
	for i := range len(span) {
		if c := span[i]; c < '0' || c >= utf8.RuneSelf {
			return false
		}
	}
	return span[0] != '_'
}

// Split appends the tokens of one span, and says how many positions they take.
func Split(tokens []Token, span string) (_ []Token, width int) {
	for at, free := 0, 0; at < len(span); {
		r, size := utf8.DecodeRuneInString(span[at:])
		switch kindOf(r) {
		case unspaced:
			tokens, at, width = splitUnspaced(tokens, span, at, width)
			free = at
		case letter:
			tokens, at, width = splitCompound(tokens, span, at-leadingPunctuation(span[free:at], free > 0), at, width)
			free = at
		default:
			at += size
		}
	}
	return tokens, width
}

type runeKind uint8

const (
	separator runeKind = iota
	letter
	unspaced
	extender // belongs to the character before it
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func kindOf(r rune) runeKind {
	switch {
	case r < utf8.RuneSelf:
		if r >= '0' && byteClass[r] != 0 {
			return letter
		}
		return separator
	case r >= 0x4E00 && r <= 0x9FFF, r == 'ー', r == 'ｰ':
		return unspaced
	case r == 'ﾞ', r == 'ﾟ', r >= 0x1160 && r <= 0x11FF: // voicing marks, and the rest of a decomposed Hangul syllable
		return extender
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		if r >= 0xE00 && unicode.In(r, unspacedScripts...) {
			return unspaced
		}
		return letter
	case unicode.IsMark(r) || isInvisible(r):
		return extender
	}
	return separator
}

// skip passes over at most n characters of a kind, with what extends them.
func skip(span string, at int, kind runeKind, n int) int {
	for start := at; at < len(span); {
		r, size := utf8.DecodeRuneInString(span[at:])
		if k := kindOf(r); k == kind && n > 0 {
			n--
		} else if k != extender || at == start {
			break
		}
		at += size
	}
	return at
}

func splitUnspaced(tokens []Token, span string, at, position int) (_ []Token, end, next int) {
	for end = skip(span, at, unspaced, 1); end > at; position++ {
		tokens = append(tokens, Token{at, end, position, Character})
		after := skip(span, end, unspaced, 1)
		if after > end {
			tokens = append(tokens, Token{at, after, position, Pair})
		}
		at, end = end, after
	}
	return tokens, end, position
}

// leadingPunctuation measures the end of gap that belongs to the next word, as in
// --force, -v and .NET, but not in "one--two" or "wait...then".
func leadingPunctuation(gap string, afterWord bool) int {
	lead := gap[len(strings.TrimRight(gap, ".-")):]
	if afterWord && len(lead) == len(gap) || lead != "." && lead != "-" && lead != "--" {
		return 0
	}
	return len(lead)
}

// splitCompound reads the words from at on that single dots, hyphens and apostrophes join. Their name begins at start.
func splitCompound(tokens []Token, span string, start, at, position int) (_ []Token, next, nextPosition int) {
	first := len(tokens)
	tokens = append(tokens, Token{start, 0, position, Compound})
	end := at
	for ; at < len(span); position++ {
		end = skip(span, at, letter, len(span))
		tokens = appendParts(append(tokens, Token{at, end, position, Word}), span)
		if sign := trailingSign(span, end); sign > 0 {
			if at > start {
				tokens = append(tokens, Token{at, end + sign, position, Part})
			}
			next, end = end+sign, end+sign
			position++
			break
		}
		if at > start+1 && span[at-1] == '.' && end-at > 1 && strings.Trim(span[at:end], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			tokens = append(tokens, Token{at - 1, end, position, Part}) // ASP.NET holds .NET
		}
		at, next = joined(span, end)
	}
	tokens[first].End = end
	if word := tokens[first+1]; word.Start == start && word.End == end {
		tokens = append(tokens[:first], tokens[first+1:]...)
	}
	return tokens, next, position
}

// trailingSign measures the end of a name such as C++ or C#.
func trailingSign(span string, end int) int {
	rest := span[end:]
	switch {
	case strings.HasPrefix(rest, "++"):
		return len("++")
	case strings.HasPrefix(rest, "#") && skip(rest, 1, letter, 1) == 1:
		return len("#")
	}
	return 0
}

// joined finds the word that is joined to the one before end, or else gives len(span).
// Splitting resumes at rest if there is none; that leaves out a possessive 's.
func joined(span string, end int) (word, rest int) {
	r, size := utf8.DecodeRuneInString(span[end:])
	word = end + size
	after := skip(span, word, letter, 2)
	switch apostrophe := r == '\'' || r == '’'; {
	case after == word, !apostrophe && r != '.' && r != '-' && r != '‐' && r != '‑':
		return len(span), end
	case apostrophe && after == word+1 && span[word]|0x20 == 's':
		return len(span), after
	}
	return word, end
}

// appendParts cuts the last token at its underscores and changes of case.
func appendParts(tokens []Token, span string) []Token {
	first, word := len(tokens), tokens[len(tokens)-1]
	start, previous := word.Start, '_'
	cut := func(end, next int) {
		if end > start {
			tokens = append(tokens, Token{start, end, word.Position, Part})
		}
		start = next
	}
	for i, r := range span[word.Start:word.End] {
		at := word.Start + i
		if r == '_' {
			cut(at, at+1)
		} else if unicode.IsUpper(r) && (!unicode.IsUpper(previous) || startsLowerRun(span[at+utf8.RuneLen(r):word.End])) {
			cut(at, at)
		}
		previous = r
	}
	if start > word.Start {
		cut(word.End, word.End)
	}
	if len(tokens)-first > maxParts {
		return tokens[:first]
	}
	return tokens
}

// startsLowerRun tells the P of XMLParser from the L of URLs.
func startsLowerRun(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(r) && rest != "s"
}
