package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
)

// runFile is the scratch file in which a segment's runs wait. It is never synced, since no other process reads it.
// For each list it has, little-endian: the entry's length and the number of occurrences in 4 bytes each,
// the entry, and the occurrences in 4 bytes each.
type runFile struct {
	disk disk.Disk
	path string
	file vfs.File // nil until there is a run
	size int64
	runs []run
}

const runBuffer = 128 << 10

func (f *runFile) add(from *inverter) (err error) {
	if f.file == nil {
		file, err := f.disk.Create(f.path, vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		f.file = file
	}
	saved, start := &savedRun{pageMap: from.pageMap}, f.size
	b, order := make([]byte, 0, 2*runBuffer), binary.LittleEndian
	for more := true; more && err == nil; {
		list, _ := from.nextList()
		if more = len(list.entry) > 0; more {
			b = append(order.AppendUint32(order.AppendUint32(b, uint32(len(list.entry))), uint32(len(list.occurrences))), list.entry...)
			for _, occurrence := range list.occurrences {
				b = order.AppendUint32(b, occurrence)
			}
			saved.lists++
		}
		if len(b) >= runBuffer || !more {
			_, err = f.file.Write(b)
			b, f.size = b[:0], f.size+int64(len(b))
		}
	}
	saved.reader = bufio.NewReaderSize(io.NewSectionReader(f.file, start, f.size-start), runBuffer)
	f.runs = append(f.runs, saved)
	return err
}

func (f *runFile) discard() error {
	if f.file == nil {
		return nil
	}
	return errors.Join(f.file.Close(), disk.Remove(f.disk, f.path))
}

// savedRun reads one run of a runFile.
type savedRun struct {
	pageMap
	reader      *bufio.Reader
	lists       int // not yet read
	data        []byte
	occurrences []uint32
}

func (r *savedRun) nextList() (termList, error) {
	if r.lists == 0 {
		return termList{}, nil
	}
	r.lists--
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

func (r *savedRun) read(n int) error {
	r.data = slices.Grow(r.data[:0], n)[:n]
	_, err := io.ReadFull(r.reader, r.data)
	return err
}
