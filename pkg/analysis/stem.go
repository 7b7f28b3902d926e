package analysis

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"

	"webindex/pkg/page"
)

// Stemmer is one language's way of finding the forms of a word. The numbers are stored, and stay below Stemmers.
type Stemmer uint8

// The stemmers that other packages name.
const (
	NoStemmer Stemmer = iota
	English
	Stemmers = 32
)

var stemmers = [...]struct {
	languages string
	script    *unicode.RangeTable
	stem      func(*snowballstem.Env) bool
	// accents are endings that the stemmer knows only with the accents that folding took off.
	accents []string
}{
	English: {"en", unicode.Latin, english.Stem, nil},
	{"ar", unicode.Arabic, arabic.Stem, nil},
	{"da", unicode.Latin, danish.Stem, nil},
	{"de", unicode.Latin, german.Stem, nil},
	{"es", unicode.Latin, spanish.Stem, []string{"ación", "ución", "logía", "logías", "ía", "ían"}},
	{"fi", unicode.Latin, finnish.Stem, nil},
	{"fr", unicode.Latin, french.Stem, []string{"ée", "ées", "ité", "ités", "ière", "ières", "èrent"}},
	{"ga", unicode.Latin, irish.Stem, nil},
	{"hu", unicode.Latin, hungarian.Stem, nil},
	{"it", unicode.Latin, italian.Stem, []string{"ità"}},
	{"nl", unicode.Latin, dutch.Stem, nil},
	{"no nb nn", unicode.Latin, norwegian.Stem, nil},
	{"pt", unicode.Latin, portuguese.Stem, []string{"ação", "ações", "ução", "uções", "ável", "ível", "ência", "ências"}},
	{"ro", unicode.Latin, romanian.Stem, nil},
	{"ru", unicode.Cyrillic, russian.Stem, nil},
	{"sv", unicode.Latin, swedish.Stem, nil},
	{"ta", unicode.Tamil, tamil.Stem, nil},
	{"tr", unicode.Latin, turkish.Stem, nil},
}

// StemmerFor is the stemmer of a language. Pages that name none are taken for English.
func StemmerFor(language page.Language) Stemmer {
	if language == "" {
		return English
	}
	for i := range stemmers {
		for name := range strings.FieldsSeq(stemmers[i].languages) {
			if name == string(language) {
				return Stemmer(i)
			}
		}
	}
	return NoStemmer
}

// Applies reports whether a folded word can have other forms: it is of a natural length, and all in the language's letters.
func (s Stemmer) Applies(word string) bool {
	if s == NoStemmer || int(s) >= len(stemmers) {
		return false
	}
	script, length := stemmers[s].script, 0
	for _, r := range word {
		if length++; (script != unicode.Latin || r < 'a' || r > 'z') && (r <= unicode.MaxASCII || !unicode.Is(script, r)) {
			return false
		}
	}
	return length >= 3 && length <= 24
}

// Stem is what the forms of a folded word have in common. The stemmer must apply to the word.
func (s Stemmer) Stem(word string) string {
	spelled := word
	for _, ending := range foldedAccents[s] {
		if rest, ok := strings.CutSuffix(word, ending.folded); ok {
			spelled = rest + ending.accented
			break
		}
	}
	env := snowballstem.NewEnv(spelled)
	stemmers[s].stem(env)
	if env.Current() == "" {
		return word
	}
	return Fold(env.Current())
}

type ending struct{ folded, accented string }

var foldedAccents = func() (all [len(stemmers)][]ending) {
	for s := range stemmers {
		for _, accented := range stemmers[s].accents {
			// Not Fold, whose table every program would then make as it starts.
			all[s] = append(all[s], ending{foldSlowly(accented), accented})
		}
	}
	return all
}()
