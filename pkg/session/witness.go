package session

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Conduct is what servers saw of a crawler.
type Conduct struct {
	Requests          int
	SecondConnections int // requests while the server had more than one connection
	ShortGaps         int // requests during another, or sooner than the delay after the last answer
}

// Witness makes servers slow, and has each IP address judge its visitors' politeness.
type Witness struct {
	latency, delay time.Duration

	mutex   sync.Mutex
	servers map[string]*witnessed
	conduct Conduct
}

type witnessed struct {
	busy     map[net.Conn]bool // its connections, and whether each awaits an answer
	answered time.Time
}

// NewWitness answers each request after latency, and wants delay between that answer and the next request.
func NewWitness(latency, delay time.Duration) *Witness {
	return &Witness{latency: latency, delay: delay, servers: map[string]*witnessed{}}
}

type connectionKey struct{}

// Server never blames a polite crawler for its own slowness: it notes an answer's time
// before writing it, and asks the kernel whether a connection is still open.
func (w *Witness) Server(handler http.Handler) *http.Server {
	return &http.Server{
		ConnContext: func(ctx context.Context, connection net.Conn) context.Context {
			w.note(connection.LocalAddr(), func(server *witnessed) { server.busy[connection] = false })
			return context.WithValue(ctx, connectionKey{}, connection)
		},
		Handler: http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			connection := r.Context().Value(connectionKey{}).(net.Conn)
			w.note(connection.LocalAddr(), func(server *witnessed) { w.judge(server, connection) })
			time.Sleep(w.latency)
			w.note(connection.LocalAddr(), func(server *witnessed) {
				if server.busy[connection] = false; !hungUp(connection) {
					server.answered = time.Now()
				}
			})
			handler.ServeHTTP(response, r)
		}),
	}
}

func (w *Witness) judge(server *witnessed, connection net.Conn) {
	w.conduct.Requests++
	maps.DeleteFunc(server.busy, func(other net.Conn, _ bool) bool { return hungUp(other) })
	if _, open := server.busy[connection]; !open {
		return // the request was given up before the server came to it
	}
	if len(server.busy) > 1 {
		w.conduct.SecondConnections++
	}
	if slices.Contains(slices.Collect(maps.Values(server.busy)), true) || time.Since(server.answered) < w.delay {
		w.conduct.ShortGaps++
	}
	server.busy[connection] = true
}

// hungUp reports whether either side has closed a connection.
func hungUp(connection net.Conn) bool {
	open := false
	if raw, err := connection.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
			open = n > 0 || errors.Is(err, syscall.EAGAIN)
		})
	}
	return !open
}

func (w *Witness) note(address net.Addr, change func(*witnessed)) {
	ip := string(address.(*net.TCPAddr).IP)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.servers[ip] == nil {
		w.servers[ip] = &witnessed{busy: map[net.Conn]bool{}}
	}
	change(w.servers[ip])
}

// Conduct is what was seen so far.
func (w *Witness) Conduct() Conduct {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.conduct
}
