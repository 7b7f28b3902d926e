package session

import (
	"context"
	"io"
	"net"
	"sync/atomic"
)

// Relay passes TCP connections on to a loopback server, counts their bytes, and can stall them.
type Relay struct {
	Address string
	// Stalled gets a value when a connection has used up its allowance.
	Stalled chan struct{}

	bytes, allowance atomic.Int64
}

// NewRelay listens on loopback until ctx ends.
func NewRelay(ctx context.Context, server string) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	r := &Relay{Address: listener.Addr().String(), Stalled: make(chan struct{}, 1)}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.pass(client, server, r.allowance.Swap(0))
		}
	}()
	return r, nil
}

// Bytes is how many have passed, both ways.
func (r *Relay) Bytes() int64 { return r.bytes.Load() }

// StallNext makes the next connection go silent once the server has sent so many bytes.
func (r *Relay) StallNext(bytes int64) { r.allowance.Store(bytes) }

func (r *Relay) pass(client net.Conn, address string, allowance int64) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		if allowance == 0 {
			_, _ = io.Copy(client, io.TeeReader(server, (*byteCount)(&r.bytes)))
		} else if _, err := io.CopyN(client, io.TeeReader(server, (*byteCount)(&r.bytes)), allowance); err == nil {
			r.Stalled <- struct{}{}
			return
		}
		_ = client.Close()
	}()
	_, _ = io.Copy(server, io.TeeReader(client, (*byteCount)(&r.bytes)))
}

type byteCount atomic.Int64

func (c *byteCount) Write(b []byte) (int, error) {
	(*atomic.Int64)(c).Add(int64(len(b)))
	return len(b), nil
}
