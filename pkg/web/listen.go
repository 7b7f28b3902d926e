package web

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"webindex/pkg/site"
)

const (
	maxHeaderSize = 64 << 10
	readPatience  = 10 * time.Second
	writePatience = 30 * time.Second
	idlePatience  = time.Minute
	stopGrace     = 3 * time.Second
	flushEvery    = 10 * time.Second
	warnEvery     = time.Hour
)

// Listen opens HOST:PORT. Without a host, as in :8080 or 8080, it is loopback.
func Listen(address string) (net.Listener, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, &net.AddrError{Addr: strconv.Quote(address), Err: "write it like 127.0.0.1:8080"}
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Address is the URL at which a browser on this machine reaches the listener.
func (s *Server) Address(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + s.mount()
}

// mount is the path of the root portal, as requests bring it.
func (s *Server) mount() string {
	if s.settings.WholePath {
		return site.URL(s.settings.URL).Path()
	}
	return "/"
}

// Serve answers requests until ctx ends, lets those under way finish, and closes the server.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.library.Close()
	defer s.flushCounts()
	s.loopback = listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	server := &http.Server{
		Handler: s, MaxHeaderBytes: maxHeaderSize, ErrorLog: log.New(warnings(s.warn), "", 0),
		ReadTimeout: readPatience, WriteTimeout: s.settings.Timeout.Std() + writePatience, IdleTimeout: idlePatience,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	// Looking at the catalog lets go of an old checkpoint even while nobody searches.
	look, flush := time.Tick(time.Second), time.Tick(flushEvery)
	for {
		select {
		case err := <-failed:
			return err
		case <-look:
			s.library.status()
		case <-flush:
			s.flushCounts()
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.Background(), stopGrace)
			defer cancel()
			if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
				return err
			}
			return server.Close()
		}
	}
}

// flushCounts runs with counting turned off too, so that old counts expire.
func (s *Server) flushCounts() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := s.counter.Flush(ctx, time.Now()); err != nil {
		s.warn(fmt.Errorf("query counts were lost (count-queries = false turns them off): %w", err))
	}
}

// warnings takes what net/http would log, such as that it has run out of file handles.
type warnings func(error)

func (warn warnings) Write(line []byte) (int, error) {
	warn(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}

// sparingly passes on at most a few warnings an hour, so that a lasting fault does not flood the log.
func sparingly(warn func(error)) func(error) {
	var mu sync.Mutex
	var since time.Time
	said := map[string]bool{}
	return func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(since) > warnEvery {
			since = time.Now()
			clear(said)
		}
		if len(said) < 10 && !said[err.Error()] {
			said[err.Error()] = true
			warn(err)
		}
	}
}
