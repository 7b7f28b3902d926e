package index

import (
	"encoding/binary"
	"slices"

	"webindex/pkg/analysis"
)

// inverter turns a builder's stream into postings by a counting sort: it counts each term's occurrences, gives
// the terms stretches of one array in the dictionary's order, and fills the stretches in one pass.
type inverter struct {
	next        []uint32 // by term: its count, and then where its next occurrence goes
	occurrences []uint32 // position in the segment << fieldBits | field
	starts      []uint32 // of each page, as a position in the segment; then the segment's end
	ids         []PageID // of each page
	pageAt      []uint32 // the page that holds every coarseStep-th position
	entries     []unsortedEntry
	order       []uint64 // an entry's first bytes, above its number
	bytes       []byte
}

const coarseStep = 32

type unsortedEntry struct {
	start, end uint32 // in bytes
	term       uint32 // or noTerm, for a stem
}

const noTerm = ^uint32(0)

// write adds the postings of these pages, which are in order of id.
func (v *inverter) write(w *segmentWriter, b *builder, pages []builtPage) {
	v.count(b, pages)
	v.sortEntries(w.segment, b)
	v.scatter(b, pages)
	var batch [32]sortedEntry
	start := uint32(0)
	for places := range slices.Chunk(v.order, len(batch)) {
		for _, e := range v.fetch(batch[:0], places) {
			if e.end == 0 {
				w.dictionary.add(e.entry, 0, 0)
				continue
			}
			v.writeList(w, v.occurrences[start:e.end], w.segment.positional(e.entry), e.kind == partKind)
			w.closeList(e.entry)
			start = e.end
		}
	}
}

type sortedEntry struct {
	entry []byte
	end   uint32 // of its stretch; 0 for a stem
	kind  byte
}

// fetch reads several entries, so that the processor waits for all of them at once and not for each in turn.
func (v *inverter) fetch(batch []sortedEntry, places []uint64) []sortedEntry {
	for _, place := range places {
		e := v.entries[place&entryMask]
		sorted := sortedEntry{entry: v.bytes[e.start:e.end], kind: v.bytes[e.end-1]}
		if e.term != noTerm {
			sorted.end = v.next[e.term]
		}
		batch = append(batch, sorted)
	}
	return batch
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
	for number, p := range pages {
		v.starts, v.ids = append(v.starts, position), append(v.ids, p.draft.id)
		for _, item := range b.stream[p.start:p.end] {
			facts := b.facts[item>>fieldBits:][:2]
			for _, u := range b.uses[facts[0].firstUse:facts[1].firstUse] {
				occurrences[next[u.term]] = (position+uint32(u.step))<<fieldBits | item&(1<<fieldBits-1)
				next[u.term]++
			}
			position += facts[0].width
		}
		for uint32(len(v.pageAt))*coarseStep < position {
			v.pageAt = append(v.pageAt, uint32(number))
		}
	}
	v.starts = append(v.starts, position)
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

func (v *inverter) writeList(w *segmentWriter, occurrences []uint32, positional, part bool) {
	for len(occurrences) > 0 {
		first := occurrences[0] >> fieldBits
		number := v.pageAt[first/coarseStep]
		for v.starts[number+1] <= first {
			number++
		}
		w.begin()
		previous, end, count, links, marks := v.starts[number], v.starts[number+1], 0, 0, Marks(0)
		for ; count < len(occurrences) && occurrences[count]>>fieldBits < end; count++ {
			position, field := occurrences[count]>>fieldBits, Field(occurrences[count]&(1<<fieldBits-1))
			if positional && (count == 0 || !part) {
				w.positions, previous = append(w.positions, position-previous), position
			}
			if field < Body {
				marks = marks.with(field)
			} else if field == OwnLink {
				links++
			}
		}
		if links > 0 {
			marks |= Marks(links * WholeShare / count)
		}
		if occurrences = occurrences[count:]; part {
			count = 1
		}
		w.end(v.ids[number], count, marks)
	}
}
