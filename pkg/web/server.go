// Package web answers: what do searchers see in a browser? It serves the
// results page, the widget, the JSON API and MCP from the newest checkpoint.
//
// The root and each collection (under /c/NAME/) are portals with the same
// routes. A portal's pages refer to each other by relative URLs alone, so a
// reverse proxy may mount any of them anywhere, and guard each by its path.
package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/querycount"
)

// Server answers visitors' requests. It changes nothing in the home but the query counts.
type Server struct {
	settings *home.Search
	log      *slog.Logger
	warn     func(error)
	library  *Library
	counter  *querycount.Counter
	metrics  *metrics
	fronts   map[string]*front // by path: "" for the root, else "c/NAME/"
	loopback bool              // whether the listener is
}

// front is a portal as it is served.
type front struct {
	*Server
	*Portal
	path   string
	look   *look
	routes map[string]route
}

// route is what answers one path of a portal.
type route struct {
	name    string // its label in the metrics
	handler http.HandlerFunc
	posts   bool // whether it sees to the method itself; the others take GET and HEAD
}

// NewServer checks the settings, logos and templates of every portal. It calls
// warn with faults that the operator should hear of while it goes on serving.
func NewServer(h *home.Home, log *slog.Logger, warn func(error)) (*Server, error) {
	s := &Server{settings: &h.Settings.Search, log: log, warn: sparingly(warn), counter: querycount.NewCounter(h), fronts: map[string]*front{}}
	for _, name := range append([]string{""}, h.Settings.Collections.Names()...) {
		portal, err := OpenPortal(&h.Settings, name)
		if err != nil {
			return nil, err
		}
		f := &front{Server: s, Portal: portal}
		if name != "" {
			f.path = "c/" + name + "/"
		}
		if f.look, err = loadLook(h, portal); err != nil {
			return nil, err
		}
		f.addRoutes()
		s.fronts[f.path] = f
	}
	s.library = OpenLibrary(h)
	s.metrics = newMetrics(s.library)
	s.fronts[""].routes["healthz"] = route{name: "health", handler: s.serveHealth}
	s.fronts[""].routes["metrics"] = route{name: "metrics", handler: s.metrics.handler.ServeHTTP}
	return s, nil
}

func (f *front) addRoutes() {
	f.routes = map[string]route{
		"":               {name: "page", handler: f.serveResults},
		"help":           {name: "help", handler: f.serveHelp},
		"embed":          {name: "embed", handler: f.serveEmbed},
		"api/search":     {name: "search", handler: f.serveSearch},
		"api/suggest":    {name: "suggest", handler: f.serveSuggest},
		"opensearch.xml": {name: "opensearch", handler: f.serveOpenSearch},
		"mcp":            {name: "mcp", handler: f.mcpHandler(), posts: true},
	}
	for name, file := range f.look.assets {
		f.routes[name] = route{name: "asset", handler: file.ServeHTTP}
	}
}

// find matches the path exactly as it was sent, so that no other spelling slips past a proxy that guards a collection.
func (s *Server) find(path string) route {
	f, mount := s.fronts[""], s.mount()
	rest, mounted := strings.CutPrefix(path, mount)
	if path != "" && path+"/" == mount || mounted && s.fronts[rest+"/"] != nil {
		return route{name: "redirect", handler: addSlash}
	}
	if parts := strings.SplitAfterN(rest, "/", 3); len(parts) == 3 && s.fronts[parts[0]+parts[1]] != nil {
		f, rest = s.fronts[parts[0]+parts[1]], parts[2]
	}
	if found, ok := f.routes[rest]; ok && mounted {
		return found
	}
	return route{name: "missing", handler: func(w http.ResponseWriter, _ *http.Request) {
		if !mounted {
			refuse(w, http.StatusNotFound, "search is served under "+mount)
			return
		}
		f.serveMissing(w, rest)
	}}
}

// addSlash redirects by a relative URL, which http.Redirect would make absolute.
func addSlash(w http.ResponseWriter, r *http.Request) {
	path := r.URL.EscapedPath()
	target := "./" + path[strings.LastIndexByte(path, '/')+1:] + "/"
	if r.URL.RawQuery != "" {
		target += "?" + r.URL.RawQuery
	}
	w.Header().Set("Location", target)
	w.WriteHeader(http.StatusMovedPermanently)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started, reply := time.Now(), &statusWriter{ResponseWriter: w, status: http.StatusOK}
	found := s.find(r.URL.EscapedPath())
	secure(w.Header())
	switch {
	case !s.answersTo(r.Host):
		refuse(reply, http.StatusMisdirectedRequest,
			fmt.Sprintf("this server does not answer to the name %q; its operator can add it to hosts under [search] in %s", r.Host, home.SettingsFile))
	case !found.posts && r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		refuse(reply, http.StatusMethodNotAllowed, "use GET")
	default:
		found.handler(reply, r)
	}
	took := time.Since(started)
	s.metrics.observe(found.name, reply.status, took)
	s.log.Debug("served", "route", found.name, "status", reply.status, "took", took)
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// base is the portal's absolute URL, for what is used away from its pages.
func (f *front) base(r *http.Request) string {
	if f.settings.URL != "" {
		return string(f.settings.URL) + f.path
	}
	scheme := "http"
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	return scheme + "://" + r.Host + "/" + f.path
}
