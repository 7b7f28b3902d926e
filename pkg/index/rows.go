package index

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	windowBits  = 11
	detailsBits = 8
	// Window is how many pages' rows are stored, and read, together.
	Window = 1 << windowBits

	maxPageID = 1<<30 - 1
)

// Row is what ranking needs to know about every page that matches. It is
// stored as varints: the three segments, site, length, date, order, the bits of the
// importance, and flags × 4 + 2 for Duplicate + 1 for Hidden.
type Row struct {
	// Segments hold the current version of each family, or are 0. Postings in any other segment are stale.
	Segments [families]SegmentID
	Site     site.ID
	Length   uint32 // of the body, in words
	Modified uint32 // in Unix seconds, or 0
	// Order settles equal scores the same way in every catalog: the shorter URL first, then by its hash.
	Order uint32
	Standing
	Flags page.Flags
}

func unixSeconds(t time.Time) uint32 { return uint32(min(max(t.Unix(), 0), math.MaxUint32)) }

func orderOf(u site.URL) uint32 {
	return uint32(min(len(u), 255))<<20 | uint32(xxh3.HashString(string(u))>>44)
}

// Time is when the page last changed, or zero.
func (r *Row) Time() time.Time {
	if r.Modified == 0 {
		return time.Time{}
	}
	return time.Unix(int64(r.Modified), 0).UTC()
}

func (r *Row) append(b []byte) []byte {
	flags := uint32(r.Flags) << 2
	if r.Hidden {
		flags |= 1
	}
	if r.Duplicate {
		flags |= 2
	}
	for _, id := range r.Segments {
		b = codec.AppendUint(b, id)
	}
	for _, n := range [...]uint32{uint32(r.Site), r.Length, r.Modified, r.Order, math.Float32bits(r.Importance), flags} {
		b = codec.AppendUint(b, n)
	}
	return b
}

func (r *Row) decode(d *codec.Decoder) {
	for i := range r.Segments {
		r.Segments[i] = SegmentID(d.Uint())
	}
	r.Site, r.Length, r.Modified = site.ID(d.Uint()), uint32(d.Uint()), uint32(d.Uint())
	r.Order, r.Importance = uint32(d.Uint()), math.Float32frombits(uint32(d.Uint()))
	flags := d.Uint()
	r.Flags, r.Hidden, r.Duplicate = page.Flags(flags>>2), flags&1 != 0, flags&2 != 0
}

// Details are what is needed of the few pages that rank high. They are stored as
// varints (three addresses, two hashes of link text, the title's and the URL's
// end), then the Likeness: 8, 4 and 16 bytes, little-endian.
type Details struct {
	addresses [families]address // of the stored records
	linkHash  [families - 1]uint32
	// Positions below TitleEnd are in the title, and from there to URLEnd in the URL.
	TitleEnd, URLEnd uint32
	Likeness
}

func (t *Details) append(b []byte) []byte {
	for _, at := range t.addresses {
		b = codec.AppendUint(b, at)
	}
	for _, n := range [...]uint32{t.linkHash[0], t.linkHash[1], t.TitleEnd, t.URLEnd} {
		b = codec.AppendUint(b, n)
	}
	order := binary.LittleEndian
	b = order.AppendUint32(order.AppendUint64(b, t.Fingerprint), t.Topic)
	return order.AppendUint64(order.AppendUint64(b, t.sketch[0]), t.sketch[1])
}

func (t *Details) decode(d *codec.Decoder) {
	for i := range t.addresses {
		t.addresses[i] = address(d.Uint())
	}
	t.linkHash[0], t.linkHash[1], t.TitleEnd, t.URLEnd = uint32(d.Uint()), uint32(d.Uint()), uint32(d.Uint()), uint32(d.Uint())
	if b, order := d.Fixed(28), binary.LittleEndian; b != nil {
		t.Likeness = Likeness{order.Uint64(b), order.Uint32(b[8:]), [2]uint64{order.Uint64(b[12:]), order.Uint64(b[20:])}}
	}
}

type tableRow[T any] interface {
	*T
	append([]byte) []byte
	decode(*codec.Decoder)
}

// table is an array by page id, stored and loaded in chunks. A chunk's value is
// its rows end to end, less any empty ones at the end. Reading is safe for concurrent use.
type table[T comparable, P tableRow[T]] struct {
	db     *pebble.DB
	key    byte
	bits   uint
	chunks []atomic.Pointer[[]T]
	edited map[int]bool
}

func (t *table[T, P]) open(db *pebble.DB, key byte, bits uint, span int) {
	*t = table[T, P]{db, key, bits, make([]atomic.Pointer[[]T], span>>bits+1), map[int]bool{}}
}

func (t *table[T, P]) chunk(number int) ([]T, error) {
	if number >= len(t.chunks) {
		return make([]T, 1<<t.bits), nil
	}
	if rows := t.chunks[number].Load(); rows != nil {
		return *rows, nil
	}
	data, err := get(t.db, numberedKey(t.key, uint32(number)), bytes.Clone)
	if err != nil {
		return nil, err
	}
	rows, d := make([]T, 1<<t.bits), codec.NewDecoder(data)
	for i := 0; i < len(rows) && d.Len() > 0; i++ {
		P(&rows[i]).decode(d)
	}
	if d.Err() != nil || d.Len() > 0 {
		return nil, damaged("the rows of pages from %d on cannot be read", number<<t.bits)
	}
	t.chunks[number].Store(&rows)
	return rows, nil
}

func (t *table[T, P]) at(id PageID) (*T, error) {
	if int(id>>t.bits) >= len(t.chunks) {
		return new(T), nil
	}
	rows, err := t.chunk(int(id >> t.bits))
	if err != nil {
		return nil, err
	}
	return &rows[id&(1<<t.bits-1)], nil
}

// edit changes a row, and notes its chunk for save if that made a difference.
func (t *table[T, P]) edit(id PageID, change func(*T)) error {
	number := int(id >> t.bits)
	if missing := number + 1 - len(t.chunks); missing > 0 {
		t.chunks = append(t.chunks, make([]atomic.Pointer[[]T], missing)...)
	}
	row, err := t.at(id)
	if err != nil {
		return err
	}
	before := *row
	if change(row); *row != before {
		t.edited[number] = true
	}
	return nil
}

func (t *table[T, P]) save(batch *pebble.Batch) error {
	var value []byte
	var empty T
	for number := range t.edited {
		rows := *t.chunks[number].Load()
		for len(rows) > 0 && rows[len(rows)-1] == empty {
			rows = rows[:len(rows)-1]
		}
		value = value[:0]
		for i := range rows {
			value = P(&rows[i]).append(value)
		}
		if err := batch.Set(numberedKey(t.key, uint32(number)), value, nil); err != nil {
			return err
		}
	}
	clear(t.edited)
	return nil
}
