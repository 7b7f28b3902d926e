package index

import (
	"encoding/binary"
	"slices"

	"webindex/pkg/analysis"
)

// inverter turns a builder's stream into a run by a counting sort: it counts each term's occurrences, gives
// the terms stretches of one array in the dictionary's order, and fills the stretches in one pass.
type inverter struct {
	pageMap
	next        []uint32 // by term: its count, and then where its next occurrence goes
	occurrences []uint32
	entries     []unsortedEntry
	order       []uint64 // an entry's first bytes, above its number
	bytes       []byte

	batch   [32]termList
	fetched []termList // the rest of batch
	given   uint32     // of occurrences
}

type unsortedEntry struct {
	start, end uint32 // in bytes
	term       uint32 // or noTerm, for a stem
}

const noTerm = ^uint32(0)

// invert takes pages in order of id, and notes their stemmers in the segment.
func invert(s *segment, b *builder, pages []builtPage) *inverter {
	v := new(inverter)
	v.count(b, pages)
	v.sortEntries(s, b)
	v.scatter(b, pages)
	return v
}

func (v *inverter) nextList() (list termList, err error) {
	if len(v.fetched) == 0 {
		v.fetch()
	}
	if len(v.fetched) > 0 {
		list, v.fetched = v.fetched[0], v.fetched[1:]
	}
	return list, nil
}

// fetch reads several entries, so that the processor waits for all of them at once and not for each in turn.
func (v *inverter) fetch() {
	v.fetched = v.batch[:min(len(v.batch), len(v.order))]
	for i := range v.fetched {
		e := v.entries[v.order[i]&entryMask]
		list := termList{entry: v.bytes[e.start:e.end], part: v.bytes[e.end-1] == partKind}
		if e.term != noTerm {
			list.occurrences, v.given = v.occurrences[v.given:v.next[e.term]], v.next[e.term]
		}
		v.fetched[i] = list
	}
	v.order = v.order[len(v.fetched):]
}

func (v *inverter) count(b *builder, pages []builtPage) {
	spanCounts := make([]uint32, b.spanCount())
	v.next = make([]uint32, b.termCount())
	for _, p := range pages {
		for _, item := range b.stream[p.start:p.end] {
			spanCounts[item>>fieldBits]++
		}
	}
	for span, count := range spanCounts {
		for _, u := range b.usesOf(spanID(span)) {
			v.next[u.term] += count
		}
	}
}

func (v *inverter) scatter(b *builder, pages []builtPage) {
	next, total := v.next, uint32(0)
	for _, place := range v.order {
		if term := v.entries[place&entryMask].term; term != noTerm {
			next[term], total = total, total+next[term]
		}
	}
	v.occurrences = make([]uint32, total)
	occurrences, position := v.occurrences, uint32(0)
	for _, p := range pages {
		v.starts, v.ids = append(v.starts, position), append(v.ids, p.draft.id)
		for _, item := range b.stream[p.start:p.end] {
			facts := b.facts[item>>fieldBits:][:2]
			for _, u := range b.uses[facts[0].firstUse:facts[1].firstUse] {
				occurrences[next[u.term]] = (position+uint32(u.step))<<fieldBits | item&(1<<fieldBits-1)
				next[u.term]++
			}
			position += facts[0].width
		}
	}
	v.end(position)
}

func (v *inverter) sortEntries(s *segment, b *builder) {
	v.entries, v.bytes = make([]unsortedEntry, 0, b.termCount()*5/4), make([]byte, 0, len(b.terms)*3/2)
	closeEntry := func(start int, term uint32) {
		v.entries = append(v.entries, unsortedEntry{uint32(start), uint32(len(v.bytes)), term})
	}
	for id := range uint32(b.termCount()) {
		if v.next[id] == 0 {
			continue
		}
		term, kind := b.term(id)
		start := len(v.bytes)
		v.bytes = appendEntry(v.bytes, term, kind)
		closeEntry(start, id)
		if stemmer := analysis.Stemmer(kind); stemmer != analysis.NoStemmer && kind != partKind {
			s.stemmers |= 1 << stemmer
			if stem := stemmer.Stem(string(term)); stem != string(term) {
				start = len(v.bytes)
				v.bytes = appendStemEntry(v.bytes, stem, stemmer, term)
				closeEntry(start, noTerm)
			}
		}
	}
	v.order = make([]uint64, len(v.entries))
	for i := range v.order {
		v.order[i] = uint64(i)
	}
	v.sortFrom(v.order, 0)
}

const (
	headBytes = 5
	entryBits = 64 - 8*headBytes // room for the entries of a full builder and the largest page
	entryMask = 1<<entryBits - 1
)

// sortFrom sorts entries that agree in their first depth bytes. Sorting plain numbers, a few bytes at a time, beats comparing strings.
func (v *inverter) sortFrom(order []uint64, depth uint32) {
	longer := false
	for i, place := range order {
		var head [8]byte
		e := v.entries[place&entryMask]
		longer = copy(head[:headBytes], v.bytes[min(e.start+depth, e.end):e.end]) > 0 || longer
		order[i] = binary.BigEndian.Uint64(head[:]) | place&entryMask
	}
	slices.Sort(order)
	for longer && len(order) > 0 {
		n := 1
		for n < len(order) && order[n]>>entryBits == order[0]>>entryBits {
			n++
		}
		if n > 1 {
			v.sortFrom(order[:n], depth+headBytes)
		}
		order = order[n:]
	}
}
