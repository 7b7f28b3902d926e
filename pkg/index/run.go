package index

import (
	"bytes"
	"context"
	"slices"
)

// run is one builder's words, inverted but not encoded. Joining runs costs far less than merging segments.
type run interface {
	pages() *pageMap
	// nextList gives the lists in order of entry, each good until the next call; then one without an entry.
	nextList() (termList, error)
}

// termList is a dictionary's entry with its term's occurrences, of which a stem's has none.
type termList struct {
	entry       []byte
	occurrences []uint32 // position in the run << fieldBits | field
	part        bool
}

// joinRuns writes the dictionary and postings of runs, each of whose pages have higher ids than those of the one before.
func joinRuns(ctx context.Context, out *segmentWriter, runs []run) error {
	type head struct {
		termList
		number int
	}
	var heads []*head // in order of entry and then of number, but for the first
	// advance gives the first head its run's next list, and moves it to its place.
	advance := func() (err error) {
		h := heads[0]
		if h.termList, err = runs[h.number].nextList(); len(h.entry) == 0 {
			heads = heads[1:]
			return err
		}
		at := 1
		for ; at < len(heads); at++ {
			if order := bytes.Compare(heads[at].entry, h.entry); order > 0 || order == 0 && heads[at].number > h.number {
				break
			}
			heads[at-1] = heads[at]
		}
		heads[at-1] = h
		return nil
	}
	for number := 0; number < len(runs) && ctx.Err() == nil; number++ {
		heads = slices.Insert(heads, 0, &head{number: number})
		if err := advance(); err != nil {
			return err
		}
	}
	var entry []byte
	for len(heads) > 0 && ctx.Err() == nil {
		entry = append(entry[:0], heads[0].entry...)
		stem, positional := len(heads[0].occurrences) == 0, out.segment.positional(entry)
		for same := true; same; same = len(heads) > 0 && bytes.Equal(heads[0].entry, entry) {
			h := heads[0]
			runs[h.number].pages().writeList(out, h.occurrences, positional, h.part)
			if err := advance(); err != nil {
				return err
			}
		}
		if stem {
			out.dictionary.add(entry, 0, 0)
		} else {
			out.closeList(entry)
		}
	}
	return context.Cause(ctx)
}
