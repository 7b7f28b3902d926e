package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"

	"webindex/pkg/codec"
)

// maxHead bounds the named fields of one record.
const maxHead = 4 << 20

// records splits a WARC stream into records, and sums the bytes that it has passed.
type records struct {
	in     *bufio.Reader
	number int
	sum    uint32
	head   []byte
	fields fields
	length int64 // of the current record's block
}

func newRecords(r io.Reader) *records {
	return &records{in: bufio.NewReaderSize(r, 16<<10)}
}

func (r *records) damaged(format string, args ...any) error {
	return fmt.Errorf("%w: record %d %s", codec.ErrCorrupt, r.number, fmt.Sprintf(format, args...))
}

func (r *records) readFault(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return r.damaged("is cut short")
	}
	return err
}

// next reads a record's fields, or gives io.EOF between records. Call block or skip before the next.
func (r *records) next() error {
	r.number++
	r.head = r.head[:0]
	for !bytes.HasSuffix(r.head, recordEnd) {
		line, err := r.in.ReadSlice('\n')
		r.head = append(r.head, line...)
		switch {
		case len(r.head) == 0 && errors.Is(err, io.EOF):
			return io.EOF
		case !bytes.HasPrefix(r.head, []byte("WARC/")) && len(r.head) >= len("WARC/"):
			return r.damaged("does not start as a WARC record does")
		case len(r.head) > maxHead:
			return r.damaged("has over %d MB of fields", maxHead>>20)
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return r.readFault(err)
		}
	}
	r.sum = crc32.Update(r.sum, castagnoli, r.head)
	_, rest, _ := bytes.Cut(r.head, []byte("\n"))
	if !r.fields.parse(string(rest)) {
		return r.damaged("has malformed fields")
	}
	var err error
	if r.length, err = strconv.ParseInt(r.fields.Get("Content-Length"), 10, 64); err != nil || r.length < 0 {
		return r.damaged("has no valid Content-Length")
	}
	return nil
}

// block reads the current record's block into buffer, which grows with the
// bytes that arrive and not with what a damaged length claims.
func (r *records) block(buffer []byte) ([]byte, error) {
	buffer = buffer[:0]
	for int64(len(buffer)) < r.length {
		have := len(buffer)
		step := int(min(r.length-int64(have), int64(max(have, 8<<20))))
		buffer = slices.Grow(buffer, step)[:have+step]
		if _, err := io.ReadFull(r.in, buffer[have:]); err != nil {
			return nil, r.readFault(err)
		}
	}
	r.sum = crc32.Update(r.sum, castagnoli, buffer)
	return buffer, r.end()
}

// skip passes over the current record's block, without summing it.
func (r *records) skip() error {
	if _, err := io.CopyN(io.Discard, r.in, r.length); err != nil {
		return r.readFault(err)
	}
	return r.end()
}

func (r *records) end() error {
	end, err := r.in.Peek(len(recordEnd))
	if err != nil {
		return r.readFault(err)
	}
	if !bytes.Equal(end, recordEnd) {
		return r.damaged("does not end where its length says")
	}
	r.sum = crc32.Update(r.sum, castagnoli, end)
	_, err = r.in.Discard(len(end))
	return err
}
