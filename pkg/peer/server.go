package peer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
)

const (
	// maxGreetings is how many connections may be shaking hands; one more ends the oldest.
	maxGreetings     = 256
	greetingTime     = 10 * time.Second
	sessionsPerPeer  = 4
	serverTimeout    = 2 * time.Minute
	longestSession   = 24 * time.Hour
	peersReadEvery   = 100 * time.Millisecond
	acceptRetryPause = 100 * time.Millisecond
)

// Server offers this home's sites to its peers. It reads checkpoints, so it never holds update up.
type Server struct {
	home    *home.Home
	key     origin.Key
	log     *slog.Logger
	problem func(error)
	catalog *catalog.Watcher

	stocking sync.Mutex // so that revisions are signed in the order of the snapshots

	reading sync.Mutex
	peers   []*hostdb.Peer
	read    time.Time

	mu        sync.Mutex
	greetings []net.Conn
	sessions  map[origin.ID]int
}

// NewServer sets a server up; problem is told of what keeps it from answering a peer.
func NewServer(h *home.Home, log *slog.Logger, problem func(error)) (*Server, error) {
	key, err := origin.LoadKey(h)
	return &Server{home: h, key: key, log: log, problem: problem, catalog: catalog.Watch(h), sessions: map[origin.ID]int{}}, err
}

// ID is the server's fingerprint.
func (s *Server) ID() origin.ID { return s.key.ID }

// Serve answers peers until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	config, err := tlsConfig(s.key)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	defer s.catalog.Close()
	defer group.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil { // out of file handles, say
			s.log.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryPause)
			continue
		}
		s.greet(conn)
		group.Go(func() {
			if err := s.attend(ctx, conn, config); err != nil && ctx.Err() == nil {
				s.log.Info("ended a connection", "from", conn.RemoteAddr().String(), "error", err)
			}
		})
	}
}

func (s *Server) greet(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.greetings = append(s.greetings, conn); len(s.greetings) > maxGreetings {
		_ = s.greetings[0].Close()
		s.greetings = s.greetings[1:]
	}
}

// enter ends a handshake and, unless the peer is nil or has too many, counts a session of its.
func (s *Server) enter(conn net.Conn, p *hostdb.Peer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.greetings = slices.DeleteFunc(s.greetings, func(c net.Conn) bool { return c == conn })
	if p == nil || s.sessions[p.ID] == sessionsPerPeer {
		return false
	}
	s.sessions[p.ID]++
	return true
}

func (s *Server) leave(p *hostdb.Peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[p.ID]--
}

// find looks a key up among the peers as they stood at some moment since.
// Strangers share the readings, so they cannot keep the host database busy.
func (s *Server) find(ctx context.Context, id origin.ID, since time.Time) (*hostdb.Peer, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.read.Before(since) {
		time.Sleep(peersReadEvery - time.Since(s.read))
		began := time.Now()
		err := hostdb.With(ctx, s.home, func(db *hostdb.Hosts) (err error) {
			s.peers, err = db.Peers()
			return err
		})
		if err != nil {
			return nil, err
		}
		s.read = began
	}
	if i := slices.IndexFunc(s.peers, func(p *hostdb.Peer) bool { return p.ID == id }); i >= 0 {
		return s.peers[i], nil
	}
	return nil, fmt.Errorf("no peer has the id %s", id)
}

func (s *Server) attend(ctx context.Context, raw net.Conn, config *tls.Config) error {
	ctx, cancel := context.WithTimeout(ctx, longestSession)
	defer cancel()
	defer raw.Close()
	context.AfterFunc(ctx, func() { _ = raw.Close() })
	var p *hostdb.Peer
	arrived, paced := time.Now(), &pacedConn{Conn: raw, timeout: greetingTime}
	conn := tls.Server(paced, pinned(config, func(id origin.ID) (err error) {
		p, err = s.find(ctx, id, arrived)
		return err
	}))
	paced.renew()
	if err := conn.Handshake(); err != nil {
		s.enter(raw, nil)
		linger(raw)
		return err
	} else if !s.enter(raw, p) {
		return fmt.Errorf("%s has %d connections already", p.Name, sessionsPerPeer)
	}
	defer s.leave(p)
	paced.timeout = serverTimeout
	err := s.converse(ctx, p, conn, paced.renew)
	s.log.Info("served", "peer", p.Name, "sent", paced.sent, "received", paced.received)
	return err
}

// linger lets a refused client read why: closing with its request unread would reset the connection.
func linger(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.CopyN(io.Discard, conn, leastProgress)
}
