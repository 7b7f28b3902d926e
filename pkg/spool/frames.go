package spool

// Every spool file but a dump is a line, then frames:
//
//	"webindex " KIND " " VERSION "\n"
//	frame...    a varint length above 0, that many bytes, and a checksum
//	end         a varint 0, and a checksum
//
// Each checksum is the little-endian CRC-32C of the line and all frames' bytes
// so far, so no frame is used unchecked, and none can be dropped or moved. The
// first frame is the file's header, in JSON.

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/codec"
)

// FormatVersion is the version of the spool files that this release writes.
const FormatVersion = 1

// maxFrame is above the largest text that a page can have.
const maxFrame = 1 << 30

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// FrameWriter writes a spool file. After a fault it does nothing, and Close reports the fault.
type FrameWriter struct {
	w   *bufio.Writer
	sum uint32
	err error
}

// NewFrameWriter starts a file with its header.
func NewFrameWriter[H any](w io.Writer, kind Kind, header H) *FrameWriter {
	line := fmt.Appendf(nil, "webindex %s %d\n", kind, FormatVersion)
	fw := &FrameWriter{w: bufio.NewWriter(w), sum: crc32.Checksum(line, castagnoli)}
	_, _ = fw.w.Write(line)
	data, err := json.Marshal(header)
	fw.Frame(data)
	fw.err = err
	return fw
}

// Frame adds a frame, which must not be empty.
func (fw *FrameWriter) Frame(data []byte) {
	if len(data) > maxFrame {
		fw.err = fmt.Errorf("a record of %d bytes is too large for a spool file", len(data))
	}
	fw.sum = crc32.Update(fw.sum, castagnoli, data)
	_, _ = fw.w.Write(codec.AppendUint(fw.w.AvailableBuffer(), len(data)))
	_, _ = fw.w.Write(data)
	_, _ = fw.w.Write(binary.LittleEndian.AppendUint32(fw.w.AvailableBuffer(), fw.sum))
}

// Close ends the file; it leaves the underlying writer open.
func (fw *FrameWriter) Close() error {
	fw.Frame(nil)
	return errors.Join(fw.err, fw.w.Flush())
}

// FrameReader reads a spool file. Damage gives ErrCorrupt, and a later version codec.ErrNewer.
type FrameReader struct {
	r     *bufio.Reader
	sum   uint32
	frame []byte
	ended bool
}

// NewFrameReader checks the file's kind and version, and reads its header.
func NewFrameReader[H any](r io.Reader, kind Kind, header *H) (*FrameReader, error) {
	fr := &FrameReader{r: bufio.NewReaderSize(r, 64<<10)}
	line, err := fr.r.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, cutShort(err)
	}
	number, isKind := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), "webindex "+string(kind)+" ")
	version, err := strconv.ParseUint(number, 10, 32)
	if !isKind || err != nil {
		return nil, fmt.Errorf("%w: it does not start as a .%s file does", ErrCorrupt, kind)
	}
	fr.sum = crc32.Checksum(line, castagnoli)
	// The first checksum tells a later version from a flipped bit in its number.
	data, err := fr.Next()
	if err != nil {
		return nil, cutShort(err)
	}
	if err := codec.CheckVersion(version, FormatVersion); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, header); err != nil {
		return nil, fmt.Errorf("%w: its header: %w", ErrCorrupt, err)
	}
	return fr, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it is cut short", ErrCorrupt)
	}
	return err
}

// Next gives the next frame, valid until the next call, or io.EOF at the file's proper end.
func (fr *FrameReader) Next() ([]byte, error) {
	if fr.ended {
		return nil, io.EOF
	}
	head, err := fr.r.Peek(5) // a length takes at most five bytes, and a checksum follows
	if err != nil {
		return nil, cutShort(err)
	}
	length, size := binary.Uvarint(head)
	if size <= 0 || length > maxFrame {
		return nil, fmt.Errorf("%w: a record's length is out of range", ErrCorrupt)
	}
	_, _ = fr.r.Discard(size)
	// The buffer grows with the bytes that arrive, not with what a damaged length claims.
	fr.frame = fr.frame[:0]
	for need := int(length) + crc32.Size; len(fr.frame) < need; {
		have := len(fr.frame)
		step := min(need-have, 1<<20)
		fr.frame = slices.Grow(fr.frame, step)[:have+step]
		if _, err := io.ReadFull(fr.r, fr.frame[have:]); err != nil {
			return nil, cutShort(err)
		}
	}
	data := fr.frame[:length]
	if fr.sum = crc32.Update(fr.sum, castagnoli, data); fr.sum != binary.LittleEndian.Uint32(fr.frame[length:]) {
		return nil, fmt.Errorf("%w: its checksum does not match", ErrCorrupt)
	}
	if length > 0 {
		return data, nil
	}
	fr.ended = true
	if _, err := fr.r.ReadByte(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w: bytes follow its end", ErrCorrupt)
}

// Verify reads a file to its end, and reports any damage.
func Verify(r io.Reader, kind Kind) error {
	var header json.RawMessage
	fr, err := NewFrameReader(r, kind, &header)
	for err == nil {
		_, err = fr.Next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
