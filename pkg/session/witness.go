package session

import (
	"net"
	"net/http"
	"sync"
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
	connections, requests int
	answered              time.Time
}

// NewWitness answers each request after latency, and wants delay between that answer and the next request.
func NewWitness(latency, delay time.Duration) *Witness {
	return &Witness{latency: latency, delay: delay, servers: map[string]*witnessed{}}
}

// Server never blames a polite crawler for its own slowness: it notes an answer's
// time before writing it, and counts connections once closed ones have had time to show.
func (w *Witness) Server(handler http.Handler) *http.Server {
	return &http.Server{
		ConnState: func(connection net.Conn, state http.ConnState) {
			w.note(connection.LocalAddr(), func(server *witnessed) {
				switch state {
				case http.StateNew:
					server.connections++
				case http.StateClosed:
					server.connections--
				}
			})
		},
		Handler: http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			address := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
			w.note(address, func(server *witnessed) {
				w.conduct.Requests++
				if server.requests++; server.requests > 1 || time.Since(server.answered) < w.delay {
					w.conduct.ShortGaps++
				}
			})
			time.Sleep(w.latency)
			w.note(address, func(server *witnessed) {
				if server.connections > 1 {
					w.conduct.SecondConnections++
				}
				server.requests, server.answered = server.requests-1, time.Now()
			})
			handler.ServeHTTP(response, r)
		}),
	}
}

func (w *Witness) note(address net.Addr, change func(*witnessed)) {
	ip := string(address.(*net.TCPAddr).IP)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.servers[ip] == nil {
		w.servers[ip] = &witnessed{}
	}
	change(w.servers[ip])
}

// Conduct is what was seen so far.
func (w *Witness) Conduct() Conduct {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.conduct
}
