package index

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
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

// fileRun is a run that waits in a scratch file. That is never synced, since no other process reads it.
// For each list it has, little-endian: the entry's length and the number of occurrences in 4 bytes each,
// the entry, and the occurrences in 4 bytes each.
type fileRun struct {
	pageMap
	disk  disk.Disk
	path  string
	lists int // not yet read

	file        vfs.File
	reader      *bufio.Reader
	data        []byte
	occurrences []uint32
}

const runBuffer = 128 << 10

func (r *fileRun) save(from *inverter) error {
	r.pageMap = from.pageMap
	file, err := r.disk.Create(r.path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	b, order := make([]byte, 0, 2*runBuffer), binary.LittleEndian
	for more := true; more && err == nil; {
		list, _ := from.nextList()
		if more = len(list.entry) > 0; more {
			b = append(order.AppendUint32(order.AppendUint32(b, uint32(len(list.entry))), uint32(len(list.occurrences))), list.entry...)
			for _, occurrence := range list.occurrences {
				b = order.AppendUint32(b, occurrence)
			}
			r.lists++
		}
		if len(b) >= runBuffer || !more {
			_, err = file.Write(b)
			b = b[:0]
		}
	}
	return errors.Join(err, file.Close())
}

func (r *fileRun) nextList() (_ termList, err error) {
	if r.lists == 0 {
		return termList{}, nil
	}
	if r.lists--; r.reader == nil {
		if r.file, err = r.disk.Open(r.path); err != nil {
			return termList{}, err
		}
		r.reader = bufio.NewReaderSize(r.file, runBuffer)
	}
	order := binary.LittleEndian
	if err := r.read(8); err != nil {
		return termList{}, err
	}
	length, count := int(order.Uint32(r.data)), int(order.Uint32(r.data[4:]))
	if err := r.read(length + 4*count); err != nil {
		return termList{}, err
	}
	occurrences, rest := slices.Grow(r.occurrences[:0], count)[:count], r.data[length:]
	for i := range occurrences {
		occurrences[i] = order.Uint32(rest[4*i : 4*i+4])
	}
	r.occurrences = occurrences
	return termList{r.data[:length], occurrences, r.data[length-1] == partKind}, nil
}

func (r *fileRun) read(n int) error {
	r.data = slices.Grow(r.data[:0], n)[:n]
	_, err := io.ReadFull(r.reader, r.data)
	return err
}

func (r *fileRun) discard() (err error) {
	if r.file != nil {
		err = r.file.Close()
	}
	return errors.Join(err, disk.Remove(r.disk, r.path))
}
