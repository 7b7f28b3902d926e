package peer

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/spool"
)

// Dial opens a connection to a peer's address.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// client asks one peer.
type client struct {
	wire
	peer    *hostdb.Peer
	conn    *pacedConn
	unpack  *zstd.Decoder
	allowed int64 // bytes that may yet come
}

// connect shakes hands. The connection ends with ctx.
func (c *client) connect(ctx context.Context, dial Dial, key origin.Key) error {
	config, err := tlsConfig(key)
	if err != nil {
		return err
	}
	dialing, cancel := context.WithTimeout(ctx, c.peer.Timeout.Std())
	defer cancel()
	raw, err := dial(dialing, "tcp", c.peer.Address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = raw.Close() })
	c.conn.Conn = raw
	c.conn.renew()
	conn := tls.Client(c.conn, pinned(config, func(id origin.ID) error {
		if id != c.peer.ID {
			return fmt.Errorf("the server at %s has another key, with the id %s; if its operator confirms that, run: exchange peer set %s --id ID", c.peer.Address, id, c.peer.Name)
		}
		return nil
	}))
	if err := conn.Handshake(); err != nil {
		return err
	}
	return c.speak(conn, c.conn.renew)
}

func (c *client) speak(conn io.ReadWriter, renew func()) (err error) {
	if c.unpack, err = zstd.NewReader(conn, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)); err == nil {
		c.wire = wire{in: bufio.NewReader(c.unpack), out: bufio.NewWriter(conn), renew: renew, largest: maxAnswer}
	}
	return err
}

// explain puts a failure of the connection into the operator's terms.
func (c *client) explain(err error, self origin.ID) error {
	p := c.peer
	switch text := err.Error(); {
	case strings.Contains(text, "remote error: tls: bad certificate"):
		return fmt.Errorf("it does not know this server; its operator can pair with: exchange peer add NAME --id %s --share DOMAINS", self)
	case strings.Contains(text, "no application protocol"), errors.As(err, new(tls.RecordHeaderError)):
		return fmt.Errorf("the server at %s does not speak %s; check the address, and that both run the same release", p.Address, protocolName)
	case errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("nothing listens at %s; check the address, and that `exchange serve` runs there", p.Address)
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s is silent or too slow for its --timeout of %s; the next pull goes on from here", p.Address, p.Timeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return fmt.Errorf("the connection to %s was cut; the next pull goes on from here", p.Address)
	}
	return err
}

// spend counts bytes against the pull's limit.
func (c *client) spend(size int) {
	if c.allowed -= int64(size); c.allowed < 0 && c.err == nil {
		c.err = fmt.Errorf("it has sent more than its --max-size of %s; the next pull goes on from here", c.peer.MaxSize)
	}
}

func request(kind byte, key uint64) []byte { return appendKey([]byte{kind}, key) }

// next gives the next message of an answer, less its first byte.
func (c *client) next() ([]byte, error) {
	message, err := c.receive()
	if err != nil {
		return nil, err
	} else if c.spend(len(message)); message[0] != answered {
		return nil, fmt.Errorf("it says: %.200s", message[1:])
	}
	return message[1:], nil
}

// each sends a request, and visits its answer's messages up to the empty one.
// It reads on after visit fails, so that the connection stays good for other sites.
func (c *client) each(request []byte, visit func(message []byte) error) (failure error) {
	c.send(request)
	for {
		message, err := c.next()
		if err != nil {
			return errors.Join(failure, err)
		} else if len(message) == 0 {
			return failure
		} else if failure == nil {
			failure = visit(message)
		}
	}
}

func (c *client) compare(key uint64, ours set, limit int) (difference, error) {
	return ours.compare(limit, func(spans []byte) (*codec.Decoder, error) {
		c.send(append(request(compareRequest, key), spans...))
		message, err := c.next()
		return codec.NewDecoder(message), err
	})
}

// maxOfferBytes bounds the memory that one peer's list can take.
const maxOfferBytes = 128 << 20

// refresh brings the offers that we know of up to date, and reports whether they have changed.
func (c *client) refresh(offers map[uint64]*offer) (changed bool, err error) {
	diff, err := c.compare(0, newSet(offers, (*offer).sum), maxOffers)
	if err != nil {
		return false, err
	}
	for _, key := range diff.gone {
		delete(offers, key)
	}
	size := 0
	for some := range slices.Chunk(diff.changed, batchBytes/8) {
		b := request(offersRequest, 0)
		for _, it := range some {
			b = appendKey(b, it.key)
		}
		err := c.each(b, func(message []byte) error {
			o, err := decodeOffer(message)
			if size += len(message); err == nil && (len(offers) > maxOffers || size > maxOfferBytes) {
				err = violation("it offers more than %d sites, or %d MB about them", maxOffers, maxOfferBytes>>20)
			}
			if err == nil {
				offers[o.key()] = o
			}
			return err
		})
		if err != nil {
			return false, err
		}
	}
	return len(diff.gone)+len(diff.changed) > 0, nil
}

// remind shows the peer revisions that are later than those it offers.
func (c *client) remind(later []origin.Revision) error {
	for len(later) > 0 {
		b := request(remindRequest, 0)
		for ; len(later) > 0 && len(b) < batchBytes; later = later[1:] {
			b = codec.AppendString(b, later[0].Bytes())
		}
		if err := c.each(b, func([]byte) error { return violation("it answers a reminder") }); err != nil {
			return err
		}
	}
	return nil
}

// offersKind is the file in which a peer's last offers are cached: framed as spool files are, with an offer in each frame.
const offersKind spool.Kind = "offers"

// loadOffers gives as many as can be read; the peer sends the others again.
func loadOffers(d disk.Disk, path string) map[uint64]*offer {
	offers := map[uint64]*offer{}
	file, err := d.Open(path)
	if err != nil {
		return offers
	}
	defer file.Close()
	frames, err := spool.NewFrameReader(file, offersKind, &struct{}{})
	for err == nil {
		var frame []byte
		if frame, err = frames.Next(); err == nil {
			if o, err := decodeOffer(frame); err == nil {
				offers[o.key()] = o
			}
		}
	}
	return offers
}

func saveOffers(d disk.Disk, path string, offers map[uint64]*offer) error {
	var file bytes.Buffer
	frames := spool.NewFrameWriter(&file, offersKind, struct{}{})
	for _, o := range offers {
		frames.Frame(o.append(nil))
	}
	return errors.Join(frames.Close(), disk.WriteVolatile(d, path, file.Bytes()))
}
