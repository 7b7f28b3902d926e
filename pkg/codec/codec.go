// Package codec answers: how are numbers and strings laid out in stored bytes?
// Numbers are unsigned varints; a string is its length, then its bytes; a time
// is its Unix seconds as a signed varint, with 0 for none.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// ErrCorrupt is the class of error for stored bytes that are damaged or cut short.
var ErrCorrupt = errors.New("damaged")

// ErrNewer is the class of error for data that a later release wrote. Such data is left untouched.
var ErrNewer = errors.New("written by a newer webindex; upgrade this installation to read it")

// CheckVersion refuses a format version above the one that this release writes.
func CheckVersion(found, supported uint64) error {
	if found > supported {
		return fmt.Errorf("format version %d (this release reads up to %d): %w", found, supported, ErrNewer)
	}
	return nil
}

// Unsigned is any type that is stored as a varint.
type Unsigned interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int
}

// AppendUint appends a number, which must not be negative.
func AppendUint[T Unsigned](b []byte, n T) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendString appends a string or byte slice with its length.
func AppendString[T ~string | ~[]byte](b []byte, s T) []byte {
	return append(AppendUint(b, len(s)), s...)
}

// AppendTime appends a time, to the second.
func AppendTime(b []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(b, 0)
	}
	return binary.AppendVarint(b, t.Unix())
}

// Decoder reads what the Append functions wrote. After its first fault it gives
// zero values, so callers check Err once, at the end.
type Decoder struct {
	rest   []byte
	failed bool
}

// NewDecoder reads from b.
func NewDecoder(b []byte) *Decoder { return &Decoder{rest: b} }

// Fail marks the input as damaged.
func (d *Decoder) Fail() { d.rest, d.failed = nil, true }

// Err is ErrCorrupt after a fault.
func (d *Decoder) Err() error {
	if d.failed {
		return fmt.Errorf("%w: a record is cut short or out of range", ErrCorrupt)
	}
	return nil
}

// Len is the number of bytes left.
func (d *Decoder) Len() int { return len(d.rest) }

// Uint reads a number.
func (d *Decoder) Uint() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// UpTo reads a number that may be at most limit.
func (d *Decoder) UpTo(limit int) int {
	n := d.Uint()
	if limit < 0 || n > uint64(limit) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Count reads how many items follow, each of at least a byte, so it is safe to allocate by.
func (d *Decoder) Count() int { return d.UpTo(len(d.rest)) }

// Fixed reads n bytes, which share the input's memory; it gives nil after a fault.
func (d *Decoder) Fixed(n int) []byte {
	if n > len(d.rest) {
		d.Fail()
		return nil
	}
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

// Bytes reads a string as bytes, which share the input's memory.
func (d *Decoder) Bytes() []byte { return d.Fixed(d.Count()) }

// Text reads a string.
func (d *Decoder) Text() string { return string(d.Bytes()) }

// Time reads a time, in UTC.
func (d *Decoder) Time() time.Time {
	zigzag := d.Uint()
	if zigzag == 0 {
		return time.Time{}
	}
	return time.Unix(int64(zigzag>>1)^-int64(zigzag&1), 0).UTC()
}
