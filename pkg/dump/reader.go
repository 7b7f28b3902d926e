package dump

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Reader reads a dump that Writer wrote. Damage may show only at the seal, so
// nothing made from the captures may be published before Next gives io.EOF.
type Reader struct {
	Header spool.Header
	// End is set once Next has given io.EOF, if this is the crawl's last part.
	End *spool.End

	*records
	lines *bufio.Reader // of the HTTP headers in hand
}

// NewReader reads the dump's header.
func NewReader(r io.Reader) (*Reader, error) {
	dr := &Reader{records: newRecords(r), lines: bufio.NewReader(nil)}
	if err := dr.next(); err != nil {
		return nil, dr.readFault(err)
	}
	info, err := dr.block(nil)
	if err != nil {
		return nil, err
	}
	version, err := strconv.ParseUint(string(infoField(info, "webindex-version")), 10, 32)
	if err != nil {
		return nil, dr.damaged("is not the header of a dump")
	}
	if newer := codec.CheckVersion(version, FormatVersion); newer != nil {
		// Every version ends in a seal, which tells a later one from a flipped bit.
		for sealed := false; !sealed; {
			if info, sealed, err = dr.record(info); err != nil {
				return nil, err
			}
		}
		return nil, newer
	}
	if err := json.Unmarshal(infoField(info, "webindex-header"), &dr.Header); err != nil {
		return nil, dr.damaged("has an unreadable header: %v", err)
	}
	return dr, nil
}

func infoField(block []byte, name string) []byte {
	for line := range bytes.Lines(block) {
		if value, ok := bytes.CutPrefix(line, []byte(name+": ")); ok {
			return bytes.TrimSpace(value)
		}
	}
	return nil
}

// record reads the next record's block, and checks it if it is the seal.
func (r *Reader) record(buffer []byte) (block []byte, sealed bool, err error) {
	before := r.sum
	if err := r.next(); err != nil {
		return nil, false, r.readFault(err)
	}
	if block, err = r.block(buffer); err != nil {
		return nil, false, err
	}
	seal := r.fields.Get(sealField)
	if seal == "" {
		return block, false, nil
	}
	if fields, _, _ := bytes.Cut(r.head, []byte(sealField)); seal != sealOf(before, fields, block) {
		return nil, false, fmt.Errorf("%w: its checksum does not match", codec.ErrCorrupt)
	}
	if _, err := r.in.ReadByte(); err == nil {
		return nil, false, r.damaged("is the seal, but bytes follow it")
	} else if !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	return block, true, nil
}

// Next fills c with the next capture, or gives io.EOF after a good seal. The body lies in *buffer, which is reused.
func (r *Reader) Next(c *Capture, buffer *[]byte) error {
	block, sealed, err := r.record(*buffer)
	if err != nil {
		return err
	}
	*buffer = block
	if sealed {
		if err := json.Unmarshal(infoField(block, "webindex-end"), &r.End); err != nil {
			return r.damaged("has an unreadable end: %v", err)
		}
		return io.EOF
	}
	*c = Capture{}
	if err := r.conclusions(&c.Record); err != nil {
		return r.damaged("has malformed fields")
	}
	if c.Record.Outcome != page.Fetched {
		return nil
	}
	headEnd := bytes.Index(block, recordEnd)
	if headEnd < 0 {
		return r.damaged("holds no HTTP response")
	}
	_, lines, _ := bytes.Cut(block[:headEnd+len(recordEnd)], []byte("\n"))
	r.lines.Reset(bytes.NewReader(lines))
	header, err := textproto.NewReader(r.lines).ReadMIMEHeader()
	if err != nil {
		return r.damaged("has malformed HTTP headers")
	}
	c.Header, c.Body = http.Header(header), block[headEnd+len(recordEnd):]
	return nil
}

func (r *Reader) conclusions(record *page.Record) error {
	outcome := slices.Index(outcomeNames[:], r.fields.Get("Webindex-Outcome"))
	status, statusErr := strconv.ParseUint(r.fields.Get("Webindex-Status"), 10, 16)
	flags, flagsErr := strconv.ParseUint("0"+r.fields.Get("Webindex-Flags"), 10, 8)
	hash, hashErr := hex.DecodeString(r.fields.Get("Webindex-Hash"))
	at, timeErr := time.Parse(time.RFC3339, r.fields.Get("WARC-Date"))
	if err := errors.Join(statusErr, flagsErr, hashErr, timeErr); err != nil || outcome < 1 {
		return codec.ErrCorrupt
	}
	*record = page.Record{
		URL: site.URL(r.fields.Get("WARC-Target-URI")), Outcome: page.Outcome(outcome),
		Status: uint16(status), Flags: page.Flags(flags), At: at,
	}
	copy(record.Validators.Hash[:], hash)
	for _, text := range textFields(record) {
		if quoted := r.fields.Get(text.name); quoted != "" {
			var err error
			if *text.value, err = strconv.Unquote(quoted); err != nil {
				return err
			}
		}
	}
	return nil
}
