package index

import (
	"slices"
	"unicode/utf8"
)

// Similar visits the lists of the terms that are at most limit edits from word,
// an edit being a character added, dropped, changed or swapped with the next.
// The first fixed characters must be right.
//
// It walks each dictionary as a tree of prefixes, keeps a row of edit distances for each
// character of the current term, and seeks past any prefix that is already too far off.
func (f *Finder) Similar(word string, limit, fixed int, visit func(term []byte, list List)) {
	m := matcher{word: []rune(word), limit: limit}
	start := string(m.word[:min(fixed, len(m.word))])
	m.rows = make([][]int, len(m.word)+limit+2)
	for i := range m.rows {
		m.rows[i] = make([]int, len(m.word)+1)
		m.rows[i][0] = i
	}
	for j := range m.rows[0] {
		m.rows[0][j] = j
	}
	for _, s := range f.reader.segments {
		for ok := f.entries.seek(s, []byte(max(start, string(firstWordByte)))); ok; {
			term, kind, _ := f.entries.split()
			if len(term) < len(start) || string(term[:len(start)]) != start {
				break
			}
			if dead := m.follow(term); dead > 0 {
				f.target = m.successor(f.target[:0], term[:dead])
				ok = f.entries.seek(s, f.target)
				continue
			}
			if kind&stemKind == 0 && m.rows[len(m.term)][len(m.word)] <= limit {
				visit(term, f.list("", matchOf(kind)))
			}
			ok = f.entries.next()
		}
	}
}

type matcher struct {
	word  []rune
	limit int
	term  []rune  // the prefix that the rows are for
	rows  [][]int // rows[i][j] is the distance from term[:i] to word[:j]
}

// follow computes the rows for a term. If some prefix of it leads to no match, it gives that prefix's length in bytes.
func (m *matcher) follow(term []byte) (dead int) {
	depth := 0
	for at := 0; at < len(term); depth++ {
		r, size := utf8.DecodeRune(term[at:])
		if at += size; depth < len(m.term) && m.term[depth] == r {
			continue
		}
		if m.term = append(m.term[:depth], r); !m.extend() {
			m.term = m.term[:depth]
			return at
		}
	}
	m.term = m.term[:depth]
	return 0
}

// extend fills the row of the last character of m.term, and reports whether a match is still possible.
func (m *matcher) extend() bool {
	i := len(m.term)
	above, row, r := m.rows[i-1], m.rows[i], m.term[i-1]
	for j := 1; j < len(row); j++ {
		row[j] = min(above[j], row[j-1], above[j-1]) + 1
		if m.word[j-1] == r {
			row[j] = above[j-1]
		} else if i > 1 && j > 1 && m.word[j-2] == r && m.word[j-1] == m.term[i-2] {
			row[j] = min(row[j], m.rows[i-2][j-2]+1)
		}
	}
	return slices.Min(row) <= m.limit
}

// successor appends the least term after a dead prefix that may match. Its last
// character was one edit too many, so only a character of the word can take its place.
func (m *matcher) successor(b, dead []byte) []byte {
	last, size := utf8.DecodeLastRune(dead)
	next := rune(-1)
	for _, r := range m.word[min(len(m.word), max(0, len(m.term)-m.limit-1)):min(len(m.word), len(m.term)+m.limit+2)] {
		if r > last && (next < 0 || r < next) {
			next = r
		}
	}
	if b = append(b, dead[:len(dead)-size]...); next < 0 || last == utf8.RuneError {
		return append(b, 0xff)
	}
	return utf8.AppendRune(b, next)
}
