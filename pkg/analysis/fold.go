package analysis

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells the letters that have no decomposition as people type them without the key.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ı': "i", 'ħ': "h",
	'ς': "σ", '’': "'", 'ʼ': "'", '‐': "-", 'ـ': "", 'ى': "ي", 'ی': "ي", 'ک': "ك",
}

// Fold gives the one spelling of a word: compatibility forms, case and accents
// make no difference. Marks that spell vowels or consonants, as in Hindi, Thai and kana, stay.
func Fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	return string(appendFold(make([]byte, 0, 64), word))
}

func appendFold(b []byte, word string) []byte {
	folded := b
	for _, r := range word {
		switch {
		case r >= 'A' && r <= 'Z':
			folded = append(folded, byte(r)|0x20)
		case r < utf8.RuneSelf:
			folded = append(folded, byte(r))
		case r < alphabetsEnd && foldedAlphabets()[r] != "":
			folded = append(folded, foldedAlphabets()[r]...)
		case r >= 0x4E00 && r <= 0x9FFF, r >= 0xAC00 && r <= 0xD7A3, r >= 'ぁ' && r <= 'ゖ', r >= 'ァ' && r <= 'ヺ':
			folded = utf8.AppendRune(folded, r)
		default:
			return append(b, foldSlowly(word)...)
		}
	}
	return folded
}

const alphabetsEnd = 0x700

// foldedAlphabets holds the letters from Latin to Arabic that fold alike wherever they stand; the others are "".
var foldedAlphabets = sync.OnceValue(func() (letters *[alphabetsEnd]string) {
	letters = new([alphabetsEnd]string)
	for r := range rune(len(letters)) {
		if unicode.IsLetter(r) {
			letters[r] = foldSlowly(string(r))
		}
	}
	return letters
})

func foldSlowly(word string) string {
	folded := make([]byte, 0, len(word))
	previous, composes := rune(0), false
	for _, r := range norm.NFKD.String(word) {
		r = unicode.ToLower(r)
		shortI := r == '\u0306' && previous == 'и'
		if r < utf8.RuneSelf {
			folded = append(folded, byte(r))
		} else if plain, ok := plainLetters[r]; ok {
			folded = append(folded, plain...)
		} else if shortI || !isAccent(r) && !isInvisible(r) {
			folded = utf8.AppendRune(folded, r)
			composes = true
		}
		previous = r
	}
	if composes {
		folded = norm.NFC.Bytes(folded)
	}
	return string(folded)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isAccent covers the marks of Latin, Greek, Cyrillic, Hebrew and Arabic, which writers often leave out.
func isAccent(r rune) bool {
	return (r < 0x700 || r >= 0x1AB0 && r < 0x2100) && unicode.Is(unicode.Mn, r)
}

// isInvisible covers soft hyphens, joiners, direction marks and variation selectors, none of which breaks a word.
func isInvisible(r rune) bool {
	return r != '\u200b' && unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r)
}
