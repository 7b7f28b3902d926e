package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/proxy"

	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// route is the way to a URL's server.
type route struct {
	server  spool.Server
	addr    netip.Addr // not valid if only the proxy can resolve the name
	address string     // to dial, or to ask the proxy for
	tlsName string     // "" for http
	proxy   *url.URL
	key     connKey
}

// connKey is the same for all requests that one connection can carry.
type connKey string

func (c *Client) route(ctx context.Context, u site.URL, reach Reach) (to route, err error) {
	if to.proxy, err = c.proxyFor(&url.URL{Scheme: u.Scheme(), Host: u.Host()}); err != nil {
		return to, Local{err}
	}
	name := strings.Trim(u.Hostname(), "[]")
	to.server, to.address = spool.Server(name), net.JoinHostPort(name, u.Port())
	addrs, err := c.names.resolve(ctx, u)
	if err != nil && (to.proxy == nil || reach != Anywhere || errors.As(err, new(Local))) {
		return to, err
	}
	// A proxy may choose any of the addresses.
	for _, addr := range addrs {
		if err := reach.check(addr, c.settings.Crawl.AllowNetworks); err != nil {
			return to, err
		}
	}
	if len(addrs) > 0 {
		to.addr, to.server = addrs[0], spool.ServerAt(addrs[0])
		if to.proxy == nil || reach != Anywhere {
			to.address = net.JoinHostPort(string(to.server), u.Port())
		}
	}
	if u.Scheme() == "https" {
		to.tlsName = name
	}
	if to.key = connKey(to.address + " " + to.tlsName); to.proxy != nil {
		to.key += " by proxy"
	}
	return to, nil
}

// relayed reports whether requests are handed to the proxy whole, and not sent through a tunnel.
func (r route) relayed() bool {
	return r.proxy != nil && r.tlsName == "" && !strings.HasPrefix(r.proxy.Scheme, "socks")
}

func (r route) proxyAuthorization() string {
	if r.proxy.User == nil {
		return ""
	}
	password, _ := r.proxy.User.Password()
	return "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(r.proxy.User.Username()+":"+password)) + "\r\n"
}

// conn is a connection whose reads can be bounded while headers arrive.
type conn struct {
	net.Conn
	key       connKey
	in        *bufio.Reader
	allowance int64
	idleSince time.Time
}

func newConn(raw net.Conn, key connKey) *conn {
	c := &conn{Conn: raw, key: key, allowance: math.MaxInt64}
	c.in = bufio.NewReaderSize(c, 8<<10)
	return c
}

func (c *conn) Read(p []byte) (int, error) {
	if c.allowance <= 0 {
		return 0, errLongHeaders
	}
	n, err := c.Conn.Read(p)
	c.allowance -= int64(n)
	return n, err
}

func (c *Client) dial(ctx context.Context, to route, deadline time.Time) (*conn, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	raw, err := c.connect(ctx, to)
	if err == nil && to.tlsName != "" {
		raw, err = c.secure(ctx, raw, to.tlsName)
	}
	if err != nil {
		return nil, err
	}
	return newConn(raw, to.key), nil
}

func (c *Client) secure(ctx context.Context, raw net.Conn, name string) (net.Conn, error) {
	config := c.tls.Clone()
	config.ServerName = name
	secured := tls.Client(raw, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = raw.Close()
		return nil, err
	}
	return secured, nil
}

func (c *Client) connect(ctx context.Context, to route) (net.Conn, error) {
	if to.proxy == nil {
		raw, err := new(net.Dialer).DialContext(ctx, "tcp", to.address)
		if err != nil {
			return nil, dialError{err}
		}
		return raw, nil
	}
	port := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[to.proxy.Scheme]
	if port == "" {
		return nil, Local{fmt.Errorf("the proxy %s is not http, https or socks5; correct the proxy variables", to.proxy.Host)}
	}
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(to.proxy.Hostname(), cmp.Or(to.proxy.Port(), port)))
	if err == nil && to.proxy.Scheme == "https" {
		raw, err = c.secure(ctx, raw, to.proxy.Hostname())
	}
	if err != nil {
		return nil, Local{fmt.Errorf("cannot reach the proxy %s: %w; check the proxy variables", to.proxy.Host, err)}
	}
	if to.relayed() {
		return raw, nil
	}
	defer context.AfterFunc(ctx, func() { _ = raw.SetDeadline(time.Unix(1, 0)) })()
	if err := tunnel(raw, to); err != nil {
		_ = raw.Close()
		return nil, err
	}
	return raw, nil
}

// dialled hands package proxy a connection that is already open.
type dialled struct{ net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.Conn, nil }

var errProxyPassword = Local{errors.New("the proxy wants a user name and password; put them in the proxy variables")}

func tunnel(raw net.Conn, to route) error {
	if strings.HasPrefix(to.proxy.Scheme, "socks") {
		socks, err := proxy.FromURL(to.proxy, dialled{raw})
		if err == nil {
			_, err = socks.Dial("tcp", to.address)
		}
		return err
	}
	if _, err := fmt.Fprintf(raw, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", to.address, to.proxyAuthorization()); err != nil {
		return err
	}
	response, err := newConn(raw, "").readHeaders(http.MethodConnect) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusProxyAuthRequired:
		return errProxyPassword
	case response.StatusCode/100 != 2:
		return fmt.Errorf("the proxy could not connect: it answered %d", response.StatusCode)
	}
	return nil
}
