package analysis

import (
	"iter"
	"math/bits"
	"strings"

	"github.com/zeebo/xxh3"
)

// Name is a hash of the words of a title, heading, link or query, by which exact matches are found. Zero has no words.
type Name uint64

// Add gives the name with one more term. A final s makes no difference.
func (n Name) Add(term string) Name {
	if len(term) > 3 {
		term = strings.TrimSuffix(term, "s")
	}
	return Name(bits.RotateLeft64(uint64(n), 5)*0x9E3779B97F4A7C15 + xxh3.HashString(term))
}

// Name hashes a text's words and characters, but for those on the list.
func (s Stoplist) Name(text string) (name Name) {
	for t := range Tokens(text) {
		if t.Role == Word || t.Role == Character {
			if term := t.Term(text); !s.Has(term) {
				name = name.Add(term)
			}
		}
	}
	return name
}

// maxLabel is the longest label, in bytes, that anyone would type whole.
const maxLabel = 100

var labelSeparators = []string{" - ", " – ", " — ", " | ", " · ", " » ", ": "}

// Labels gives what a title, heading or link may be asked for by: its whole
// text, less any section number; each side of a dash, bar or colon; and the name that a signature declares.
func Labels(heading string) iter.Seq[string] {
	return func(yield func(string) bool) {
		offer := func(label string) bool { return label == "" || len(label) > maxLabel || yield(label) }
		heading = withoutNumber(heading[:min(len(heading), 4*maxLabel)])
		if !offer(heading) {
			return
		}
		for rest := heading; rest != ""; {
			var side string
			side, rest = cutLabel(rest)
			declared, _, signature := strings.Cut(side, "(")
			last := declared[strings.LastIndexAny(declared, " *")+1:]
			if len(declared) < len(heading) && !offer(declared) {
				return
			}
			if (signature || strings.ContainsAny(last, "._")) && len(last) < len(declared) && !offer(last) {
				return
			}
		}
	}
}

func cutLabel(text string) (side, rest string) {
	side = text
	if strings.Contains(text, " ") {
		for _, separator := range labelSeparators {
			if at := strings.Index(side, separator); at >= 0 {
				side, rest = text[:at], text[at+len(separator):]
			}
		}
	}
	return side, rest
}

// withoutNumber drops a leading "9.2.", "F.12." or "Chapter 30.".
func withoutNumber(heading string) string {
	rest := heading
	for word := range 2 {
		end := strings.IndexAny(rest, " \u00a0")
		if end < 0 {
			break
		}
		number := rest[:end]
		rest = strings.TrimLeft(rest[end:], " \u00a0")
		digits := strings.TrimLeft(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		if len(number)-len(digits) <= 1 && strings.Trim(digits, "0123456789.") == "" &&
			(strings.HasSuffix(digits, ".") || word == 0 && strings.Contains(digits, ".")) {
			return rest
		}
	}
	return heading
}
