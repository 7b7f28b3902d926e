package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/klauspost/compress/zstd"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
)

// The index's keys, with numbers in 4 bytes, big-endian:
//
//	F0                  the manifest (manifest.go)
//	F1 chunk            rows (rows.go)
//	F2 chunk            details (rows.go)
//	F8 segment pack     a pack of a segment's records
//
// A segment is a heap of records: stored text (stored.go), lists of postings
// (probe.go) and a dictionary (dictionary.go). Records are laid end to end in
// packs. None is split: a pack is closed by the record that takes it to 16 KB, or to 4 KB
// after the text of a large segment, and then has 8 zero bytes of padding. A record's
// address is 16384 × pack + offset. A value is the pack, or a zstd frame of it and the byte 01.
const (
	manifestKey = FirstKey + iota
	rowsKey
	detailsKey
	segmentsKey = FirstKey + 8

	compressedPack = 1
	packBits       = 14
	packSize       = 1 << packBits
	// The lists of a segment with over fineAbove bytes of text outgrow any cache, so each should be cheap to fetch.
	fineAbove, finePack = 64 << 20, 4 << 10
)

type address uint64

func numberedKey(kind byte, numbers ...uint32) []byte {
	key := append(make([]byte, 0, 9), kind)
	for _, n := range numbers {
		key = binary.BigEndian.AppendUint32(key, n)
	}
	return key
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the index is %w: %s", codec.ErrCorrupt, fmt.Sprintf(format, args...))
}

// get gives the copy that keep makes of a value, or nil for a key that is absent.
func get(db *pebble.DB, key []byte, keep func([]byte) []byte) ([]byte, error) {
	value, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, disk.Classify(err)
	}
	return keep(value), closer.Close()
}

// heapWriter writes a segment's table. It keeps its first error for close.
type heapWriter struct {
	table       *sstable.Writer
	segment     SegmentID
	packs       uint32
	size        int // of the closed packs
	pack, frame []byte
	encoder     *zstd.Encoder
	fine        bool // packs are small and not compressed
	err         error
}

func createHeap(db *pebble.DB, options Options, path string, segment SegmentID) (*heapWriter, error) {
	encoder, err := newEncoder(zstd.SpeedDefault)
	if err != nil {
		return nil, err
	}
	file, err := options.Disk.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	format := options.Pebble.MakeWriterOptions(0, db.TableFormat())
	format.Compression, format.FilterPolicy, format.BlockSize = sstable.NoCompression, nil, finePack
	// The kernel writes while the rest is made, which leaves little for the final sync to wait for.
	file = vfs.NewSyncingFile(file, vfs.SyncingFileOptions{BytesPerSync: 1 << 20})
	return &heapWriter{table: sstable.NewWriter(objstorageprovider.NewFileWritable(file), format), segment: segment, encoder: encoder}, nil
}

func (h *heapWriter) add(record []byte) address {
	at := address(h.packs)<<packBits | address(len(h.pack))
	if h.pack = append(h.pack, record...); len(h.pack) >= packSize || h.fine && len(h.pack) >= finePack {
		h.closePack()
	}
	return at
}

// addApart gives a record a pack of its own.
func (h *heapWriter) addApart(record []byte) address {
	h.closePack()
	defer h.closePack()
	return h.add(record)
}

func (h *heapWriter) closePack() {
	if len(h.pack) == 0 {
		return
	}
	h.pack = append(h.pack, make([]byte, padding)...)
	value := h.pack
	if !h.fine {
		if h.frame = append(h.encoder.EncodeAll(h.pack, h.frame[:0]), compressedPack); len(h.frame) < len(value)-len(value)/50 {
			value = h.frame
		}
	}
	h.put(value)
}

// addValue takes over a whole pack as another segment stores it.
func (h *heapWriter) addValue(value []byte) address {
	h.closePack()
	defer h.put(value)
	return h.add(nil)
}

func (h *heapWriter) put(value []byte) {
	if h.err == nil {
		h.err = h.table.Set(numberedKey(segmentsKey, uint32(h.segment), h.packs), value)
	}
	h.pack, h.packs, h.size = h.pack[:0], h.packs+1, h.size+len(value)
}

func (h *heapWriter) close() error {
	h.closePack()
	return errors.Join(h.err, h.table.Close())
}

// packCache keeps packs in memory up to a budget, and drops those not used
// since its last round. A hit takes no lock, and a dropped pack stays valid for whoever holds it.
type packCache struct {
	db    *pebble.DB
	mutex sync.Mutex
	room  int
	queue []*atomic.Pointer[cachedPack]
}

type cachedPack struct {
	data []byte
	used atomic.Bool
}

func (c *packCache) admit(slot *atomic.Pointer[cachedPack], data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !slot.CompareAndSwap(nil, &cachedPack{data: data}) {
		return
	}
	c.queue, c.room = append(c.queue, slot), c.room-cap(data)
	for reprieves := len(c.queue); c.room < 0 && len(c.queue) > 0; reprieves-- {
		oldest := c.queue[0]
		c.queue = c.queue[1:]
		if oldest.Load().used.Swap(false) && reprieves > 0 {
			c.queue = append(c.queue, oldest)
		} else {
			c.room += cap(oldest.Swap(nil).data)
		}
	}
}

func (s *segment) packKey(at address) []byte {
	return numberedKey(segmentsKey, uint32(s.id), uint32(at>>packBits))
}

// record gives the bytes from an address to the end of its pack.
func (s *segment) record(at address) ([]byte, error) {
	number, offset := at>>packBits, int(at%packSize)
	if number >= address(len(s.slots)) {
		return nil, damaged("segment %d has no pack %d", s.id, number)
	}
	var data []byte
	if pack := s.slots[number].Load(); pack != nil {
		if data = pack.data; !pack.used.Load() {
			pack.used.Store(true)
		}
	} else {
		var err error
		if data, err = get(s.cache.db, s.packKey(at), openPack); err != nil {
			return nil, err
		}
		s.cache.admit(&s.slots[number], data)
	}
	if offset+padding >= len(data) {
		return nil, damaged("pack %d of segment %d is missing or cut short", number, s.id)
	}
	return data[offset:], nil
}

// openPack copies a pack out of its value; it gives nil if that is damaged.
func openPack(value []byte) []byte {
	frame, compressed := bytes.CutSuffix(value, []byte{compressedPack})
	if !compressed {
		return bytes.Clone(value)
	}
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	pack, err := f.inflate(nil, frame)
	if err != nil {
		return nil
	}
	return pack
}

// sized gives a record that starts with its length.
func (s *segment) sized(at address) ([]byte, error) {
	data, err := s.record(at)
	if err != nil {
		return nil, err
	}
	d := codec.NewDecoder(data)
	return d.Bytes(), d.Err()
}
