// Package console answers: what does the operator see, and do, in a browser?
// Every action goes through package operate, or runs the real programs.
package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/operate"
	"webindex/pkg/web"
)

// DefaultAddress is where the console listens unless told otherwise.
const DefaultAddress = "127.0.0.1:2711"

// Console is the operator's web console on one home.
type Console struct {
	operator operate.Operator
	log      *slog.Logger
	listener net.Listener
	runner   *runner
	token    string
	// base is the random folder that holds every page. Browsers send a host's cookies to all
	// its ports; bound to this path, the cookie does not reach other servers on the machine.
	base string
}

// Listen opens the console's port, which must be on loopback.
func Listen(h *home.Home, log *slog.Logger, address string) (*Console, error) {
	if host, _, err := net.SplitHostPort(address); err == nil && host != "" && !loopback(host) {
		return nil, &net.AddrError{Addr: address, Err: "the console listens on loopback only; reach it from another machine with ssh -L"}
	}
	listener, err := web.Listen(address)
	if err != nil {
		return nil, err
	}
	return &Console{
		operator: operate.Operator{Home: h}, log: log, listener: listener,
		token: rand.Text(), base: "/" + strings.ToLower(rand.Text()[:10]) + "/",
	}, nil
}

// Link is the address that lets a browser in. It holds the token: print it, and never log it.
func (c *Console) Link() string {
	return fmt.Sprintf("http://%s/?token=%s", c.listener.Addr(), c.token)
}

// Serve answers requests until ctx ends, and then stops the crawls that it started; their next run resumes them.
func (c *Console) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	c.runner = newRunner(ctx, c.operator.Home, c.log)
	defer c.runner.wait()
	defer stop()
	server := &http.Server{
		Handler:        c.guard(c.routes()),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ErrorLog:       slog.NewLogLogger(c.log.Handler(), slog.LevelWarn),
		MaxHeaderBytes: 64 << 10, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(c.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes has every page and action. Only a POST changes anything or calls the network.
func (c *Console) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, v := range map[string]view{
		"GET /{$}":                  c.sites,
		"GET /add":                  c.addForm,
		"POST /add":                 c.add,
		"GET /sites/{id}":           c.onSite(c.overview),
		"GET /sites/{id}/progress":  c.onSite(c.progress),
		"GET /sites/{id}/pages":     c.onSite(c.pages),
		"GET /sites/{id}/broken":    c.onSite(c.broken),
		"GET /sites/{id}/settings":  c.onSite(c.settingsForm),
		"POST /sites/{id}/settings": c.onSite(c.saveSettings),
		"POST /sites/{id}/crawl":    c.onSite(c.crawl),
		"POST /sites/{id}/enable":   c.onSite(c.enable),
		"POST /sites/{id}/accept":   c.onSite(c.accept),
		"GET /sites/{id}/remove":    c.onSite(c.confirmRemoval),
		"POST /sites/{id}/remove":   c.onSite(c.remove),
		"GET /crawls":               c.crawls,
		"GET /explain":              c.explain,
		"POST /explain":             c.explain,
		"GET /search":               c.search,
		"GET /queries":              c.queries,
		"GET /external":             c.external,
		"POST /external":            c.decide,
		"GET /takedowns":            c.takedowns,
		"POST /takedowns":           c.block,
		"POST /takedowns/lift":      c.unblock,
		"GET /peers":                c.peers,
		"GET /spool":                c.spool,
		"/":                         func(*http.Request) (*screen, error) { return nil, errNoPage },
	} {
		mux.Handle(pattern, c.handler(v))
	}
	return mux
}
