package webgen

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// Conduct is what the servers saw of a crawler.
type Conduct struct {
	Pages             int // distinct ones that it asked for
	SecondConnections int // requests while the server had more than one connection
	ShortGaps         int // requests during another, or sooner than the delay after the last answer
}

// Watch makes the web's servers slow, and has each one judge its visitor's politeness.
type Watch struct {
	web            *Web
	latency, delay time.Duration

	mutex   sync.Mutex
	servers []watched
	asked   []bool
	conduct Conduct
}

type watched struct {
	connections, requests int
	answered              time.Time
}

// Watch answers each request after latency, and wants delay between that answer and the next request.
func (w *Web) Watch(latency, delay time.Duration) *Watch {
	return &Watch{web: w, latency: latency, delay: delay, servers: make([]watched, w.Sites), asked: make([]bool, w.Pages)}
}

// Server is for Web.Serve.
func (w *Watch) Server() *http.Server {
	return &http.Server{Handler: w, ConnState: func(connection net.Conn, state http.ConnState) {
		w.note(connection.LocalAddr().String(), func(server *watched) {
			switch state {
			case http.StateNew:
				server.connections++
			case http.StateClosed:
				server.connections--
			}
		})
	}}
}

func (w *Watch) note(address string, change func(*watched)) {
	if site, ok := w.web.siteAt(address); ok {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		change(&w.servers[site])
	}
}

// ServeHTTP never blames a polite crawler for the server's own slowness: it notes an
// answer's time before writing it, and counts connections once closed ones have had time to show.
func (w *Watch) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	page, isPage := w.web.find(r)
	w.note(r.Host, func(server *watched) {
		if server.requests++; server.requests > 1 || time.Since(server.answered) < w.delay {
			w.conduct.ShortGaps++
		}
		if isPage && !w.asked[page] {
			w.asked[page] = true
			w.conduct.Pages++
		}
	})
	time.Sleep(w.latency)
	w.note(r.Host, func(server *watched) {
		if server.connections > 1 {
			w.conduct.SecondConnections++
		}
		server.requests, server.answered = server.requests-1, time.Now()
	})
	w.web.ServeHTTP(response, r)
}

// Conduct is what was seen so far.
func (w *Watch) Conduct() Conduct {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.conduct
}
