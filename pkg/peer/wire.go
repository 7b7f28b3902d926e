package peer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"webindex/pkg/codec"
)

// The kinds of request.
const (
	compareRequest = iota + 1
	offersRequest
	pagesRequest
	wholeRequest
	remindRequest
)

// An answer starts with one of these.
const (
	answered = iota
	refused
)

const (
	maxRequest = 4 << 20
	// maxAnswer is also the largest page.
	maxAnswer = 128 << 20
	// batchBytes is where a request that could go on is ended.
	batchBytes = 1 << 20
	// leastProgress is how many bytes must pass within the timeout.
	leastProgress = 16 << 10
	// window is that of the answers' compression.
	window = 4 << 20
)

// errProtocol is the class of error for what a peer should not have sent.
var errProtocol = errors.New("it breaks the protocol")

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errProtocol, fmt.Sprintf(format, args...))
}

// finish checks that a message was read to its end, and no further.
func finish(d *codec.Decoder) error {
	if d.Err() != nil || d.Len() > 0 {
		return violation("a message is malformed")
	}
	return nil
}

func readKey(d *codec.Decoder) uint64 {
	if b := d.Fixed(8); b != nil {
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

func appendKey(b []byte, key uint64) []byte { return binary.BigEndian.AppendUint64(b, key) }

// pacedConn counts the bytes below TLS, and ends a connection that drips.
type pacedConn struct {
	net.Conn
	timeout        time.Duration
	received, sent int64
	renewed        int64 // at this many bytes
}

func (c *pacedConn) renew() {
	c.renewed = c.received + c.sent
	_ = c.SetDeadline(time.Now().Add(c.timeout))
}

func (c *pacedConn) count(total *int64, n int) {
	if *total += int64(n); c.received+c.sent-c.renewed >= leastProgress {
		c.renew()
	}
}

func (c *pacedConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.count(&c.received, n)
	return n, err
}

func (c *pacedConn) Write(b []byte) (int, error) {
	n, err := c.Conn.Write(b)
	c.count(&c.sent, n)
	return n, err
}

// wire carries messages, each a varint length and that many bytes. Its first fault is final.
type wire struct {
	in  *bufio.Reader
	out interface {
		io.Writer
		Flush() error
	}
	renew   func()
	largest uint64
	message bytes.Buffer
	err     error
}

func (w *wire) send(message []byte) {
	if w.renew(); w.err == nil {
		_, w.err = w.out.Write(codec.AppendUint(nil, len(message)))
	}
	if w.err == nil {
		_, w.err = w.out.Write(message)
	}
}

// receive sends what is waiting, and gives the next message, which is good until the next call.
func (w *wire) receive() ([]byte, error) {
	if w.renew(); w.err == nil {
		w.err = w.out.Flush()
	}
	var length uint64
	if w.err == nil {
		length, w.err = binary.ReadUvarint(w.in)
	}
	if w.err == nil && (length == 0 || length > w.largest) {
		w.err = violation("a message of %d bytes is not within the limit of %d", length, w.largest)
	}
	// The buffer grows with the bytes that arrive, not with what the length claims.
	if w.message.Reset(); w.err == nil {
		_, w.err = io.CopyN(&w.message, w.in, int64(length))
	}
	return w.message.Bytes(), w.err
}
