package peer

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"

	"github.com/klauspost/compress/zstd"

	"webindex/pkg/codec"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
)

// forger rewrites each message on its way out; wire.send writes a length, then the message.
type forger struct {
	*zstd.Encoder
	forge  func([]byte) []byte
	writes int
}

func (f *forger) Write(b []byte) (n int, err error) {
	if f.writes++; f.writes%2 == 0 {
		if forged := f.forge(append([]byte{}, b...)); forged != nil {
			_, err = f.Encoder.Write(codec.AppendString(nil, forged))
		}
	}
	return len(b), err
}

// Lie answers one connection as the server would, but for what forge makes of each message; nil drops one.
func (s *Server) Lie(ctx context.Context, raw net.Conn, forge func([]byte) []byte) {
	defer raw.Close()
	defer s.catalog.Close()
	config, _ := tlsConfig(s.key)
	conn := tls.Server(raw, pinned(config, func(origin.ID) error { return nil }))
	out, _ := zstd.NewWriter(conn, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	_ = s.answerAll(ctx, &hostdb.Peer{Share: []string{"all"}}, wire{in: bufio.NewReader(conn), out: &forger{Encoder: out, forge: forge}, renew: func() {}, largest: maxRequest})
}
