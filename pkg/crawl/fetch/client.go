// Package fetch answers: how is one request made, politely and within limits?
//
// It keeps its own connections instead of an http.Transport's pool, since a
// server is an IP address, and must not see an idle connection for one of its
// host names beside a busy one for another.
package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/sync/errgroup"

	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/program"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Agent is the product token by which robots.txt addresses this crawler.
const Agent = "webindex"

// Client makes the requests of all crawls in a process. It is safe for concurrent use.
type Client struct {
	settings *home.Settings
	spool    spool.Spool
	headers  string // that every request carries
	tls      *tls.Config
	proxyFor func(*url.URL) (*url.URL, error)
	names    *names
	memory   budget

	mu      sync.Mutex
	servers map[spool.Server]*server
}

// NewClient prepares requests by the home's settings and the proxy variables.
func NewClient(h *home.Home, s spool.Spool) (*Client, error) {
	crawl := &h.Settings.Crawl
	c := &Client{
		settings: &h.Settings, spool: s, names: newNames(crawl), servers: map[spool.Server]*server{},
		proxyFor: proxyFromEnvironment(),
		tls:      &tls.Config{NextProtos: []string{"http/1.1"}, ClientSessionCache: tls.NewLRUClientSessionCache(256)},
	}
	c.headers = "User-Agent: " + Agent + "/" + program.Version
	if crawl.ContactURL != "" {
		c.headers += " (+" + crawl.ContactURL + ")"
	}
	if crawl.From != "" {
		c.headers += "\r\nFrom: " + crawl.From
	}
	c.headers += "\r\nAccept: text/html,application/xhtml+xml,*/*;q=0.8\r\nAccept-Encoding: gzip\r\n"
	if crawl.CAFile == "" {
		return c, nil
	}
	pem, err := home.ReadTextFile(h.Path(crawl.CAFile))
	if err != nil {
		return nil, fmt.Errorf("cannot read crawl.ca-file: %w; correct it in %s", err, h.Etc(home.SettingsFile))
	}
	if c.tls.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, fmt.Errorf("cannot read the system's certificates: %w", err)
	}
	if !c.tls.RootCAs.AppendCertsFromPEM([]byte(pem)) {
		return nil, fmt.Errorf("crawl.ca-file %s holds no certificate; it must be in PEM, with a line BEGIN CERTIFICATE", h.Path(crawl.CAFile))
	}
	return c, nil
}

func proxyFromEnvironment() func(*url.URL) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	for _, name := range []string{"all_proxy", "ALL_PROXY"} {
		for _, proxy := range []*string{&config.HTTPProxy, &config.HTTPSProxy} {
			if *proxy == "" {
				*proxy = os.Getenv(name)
			}
		}
	}
	return config.ProxyFunc()
}

// Request is one GET or HEAD.
type Request struct {
	URL        site.URL
	Head       bool
	Validators page.Validators
	Jar        *Jar
	Settings   *site.Settings // for the delay, connections and timeout
	CrawlDelay time.Duration
	Reach      Reach
	// Wants says whether the body of a successful response is to be read; nil means yes.
	Wants func(http.Header) bool
	Limit site.Size // on the body, after decompression
}

// Response is what a server answered. Release it.
type Response struct {
	Sent   string // the request, as it was written
	Status int    // 0 if there was no answer
	Header http.Header
	// Body is nil unless the request succeeded and wanted it. With ErrTooLarge, it is the body's start.
	Body []byte

	loan  loan
	final bool // the server closes the connection after it
}

// Release gives the body's memory back.
func (r *Response) Release() {
	r.loan.repay(r.Body)
	r.Body = nil
}

// Do waits for the server's turn and makes the request. The Response is never
// nil: after an error it holds what had arrived. An error is the site's, in
// plain words, unless it is ctx's or a Local.
func (c *Client) Do(ctx context.Context, request *Request) (*Response, error) {
	response := &Response{loan: loan{budget: &c.memory}}
	for attempt := 0; ; attempt++ {
		route, err := c.route(ctx, request.URL, request.Reach)
		if err == nil {
			err = c.inTurn(ctx, route, request, response)
		}
		switch {
		case err == nil:
			return response, nil
		case ctx.Err() != nil:
			return response, context.Cause(ctx)
		case errors.Is(err, errLost), errors.Is(err, errStale) && attempt < 2:
		case errors.As(err, new(dialError)) && attempt < 2 && c.names.passOver(request.URL.Hostname(), route.addr):
		default:
			return response, explain(err, request)
		}
		response.Release()
		response.Status, response.Header = 0, nil
	}
}

// inTurn makes one attempt. Where [crawl.address] lets a server go faster than
// the site asks, the request takes a turn at its host name first, so that a
// slow site is spared without slowing the others at that address.
func (c *Client) inTurn(ctx context.Context, to route, request *Request, response *Response) error {
	own, shared := c.paces(to, request)
	ruled := c.settings.Crawl.PaceAt(to.addr).Delay != nil // robots.txt may be about to ask for a longer delay
	if own.delay > shared.delay || own.connections < shared.connections || ruled && request.URL.Target() == "/robots.txt" {
		host, err := c.takeTurn(ctx, spool.Server("name-"+request.URL.Hostname()), own, "")
		if err != nil {
			return err
		}
		defer host.end(nil, outcome{})
	}
	t, err := c.takeTurn(ctx, to.server, shared, to.key)
	if err != nil {
		return err
	}
	if t.lost != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		go func() {
			select {
			case <-t.lost:
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	kept, waited, err := c.exchange(ctx, t.conn, to, request, response)
	result := outcome{latency: waited, hungUp: kept == nil && !response.final}
	if ctx.Err() == nil {
		result.judge(response, err)
	}
	t.end(kept, result)
	if err != nil && isClosed(t.lost) {
		return errLost
	}
	return err
}

// paces gives the pace that the site asks for, and the one at its server. A
// site that has no delay or connections of its own follows the address's.
func (c *Client) paces(to route, request *Request) (own, shared pace) {
	settings, defaults := request.Settings, &c.settings.Site
	own = pace{max(settings.Delay.Std(), request.CrawlDelay), settings.Connections}
	shared = own
	rule := c.settings.Crawl.PaceAt(to.addr)
	if rule.Delay != nil {
		if shared.delay = rule.Delay.Std(); settings.Delay == defaults.Delay {
			own.delay = max(shared.delay, request.CrawlDelay)
		}
	}
	if rule.Connections != nil {
		if shared.connections = *rule.Connections; settings.Connections == defaults.Connections {
			own.connections = shared.connections
		}
	}
	if request.CrawlDelay > 0 {
		own.connections = 1
	}
	if rule == (home.AddressPace{}) {
		return own, own
	}
	return own, shared
}

// Plan is how a site's requests will be made.
type Plan struct {
	Server      spool.Server
	Delay       time.Duration // between two of the site's requests
	Connections int
}

// Plan says where and how fast a request would go. For a host name that does not resolve, the name is the server.
func (c *Client) Plan(ctx context.Context, request *Request) Plan {
	to, err := c.route(ctx, request.URL, Anywhere)
	if err != nil {
		to.server = spool.Server(request.URL.Hostname())
	}
	own, shared := c.paces(to, request)
	return Plan{to.server, max(own.delay, shared.delay), min(own.connections, shared.connections)}
}

// Close closes all connections and hands the servers on. No request may be under way.
func (c *Client) Close() error {
	c.mu.Lock()
	servers := slices.Collect(maps.Values(c.servers))
	c.mu.Unlock()
	var releases errgroup.Group
	releases.SetLimit(32)
	for _, s := range servers {
		releases.Go(func() error {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.release()
		})
	}
	return releases.Wait()
}
