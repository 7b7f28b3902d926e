package index

import "math/bits"

// pageMap tells which page a position of a run lies in.
type pageMap struct {
	ids      []PageID
	starts   []uint32 // of each page; then the run's end
	pageAt   []uint32 // the page that holds every position whose lowest stepBits are 0
	stepBits uint
}

// end completes the map, with several steps to the average page.
func (m *pageMap) end(position uint32) {
	m.starts, m.stepBits = append(m.starts, position), uint(bits.Len(uint(position)/uint(len(m.ids))/8))
	for number, end := range m.starts[1:] {
		for uint32(len(m.pageAt))<<m.stepBits < end {
			m.pageAt = append(m.pageAt, uint32(number))
		}
	}
}

func (m *pageMap) pages() *pageMap { return m }

// writeList adds a term's postings to the list that is being written.
func (m *pageMap) writeList(w *segmentWriter, occurrences []uint32, positional, part bool) {
	for len(occurrences) > 0 {
		first := occurrences[0] >> fieldBits
		number := m.pageAt[first>>(m.stepBits%32)]
		for m.starts[number+1] <= first {
			number++
		}
		w.begin()
		previous, end, count, links, marks := m.starts[number], m.starts[number+1], 0, 0, Marks(0)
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
		w.end(m.ids[number], count, marks)
	}
}
