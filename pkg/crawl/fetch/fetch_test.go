package fetch

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

var loopback = netip.MustParseAddr("127.0.0.1")

// newClient never asks the real DNS.
func newClient(t *testing.T, lookup func(name string) ([]netip.Addr, error)) *Client {
	h, err := home.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s, err := spool.Open(t.Context(), h)
	if err != nil {
		t.Fatal(err)
	}
	c, err := NewClient(h, s)
	if err != nil {
		t.Fatal(err)
	}
	c.proxyFor = func(*url.URL) (*url.URL, error) { return nil, nil }
	c.names.lookup = func(_ context.Context, _, name string) ([]netip.Addr, error) { return lookup(name) }
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func get(t *testing.T, c *Client, u string, reach Reach) (string, error) {
	settings := site.DefaultSettings()
	settings.Delay = 0
	response, err := c.Do(t.Context(), &Request{URL: site.URL(u), Jar: new(Jar), Settings: &settings, Reach: reach, Limit: settings.MaxSize})
	defer response.Release()
	return string(response.Body), err
}

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, r.URL.Path) })

func TestReach(t *testing.T) {
	allowed := []home.Network{{Prefix: netip.MustParsePrefix("10.1.0.0/16")}}
	for _, c := range []struct {
		addresses        string
		promoted, public bool
	}{
		{"8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::", true, true},
		{"10.1.2.3 ::ffff:10.1.2.3", true, false},
		{`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.2.0.1 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 224.0.0.1 255.255.255.255
			:: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::7f00:1 2002:c0a8:101::`, false, false},
	} {
		for text := range strings.FieldsSeq(c.addresses) {
			for reach, want := range map[Reach]bool{Anywhere: true, Promoted: c.promoted, Public: c.public} {
				if err := reach.check(netip.MustParseAddr(text), allowed); (err == nil) != want {
					t.Errorf("reach %d, %s: %v", reach, text, err)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	server := httptest.NewServer(echo)
	defer server.Close()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	var lookups atomic.Int64
	c := newClient(t, func(name string) ([]netip.Addr, error) {
		lookups.Add(1)
		switch name {
		case "gone.test":
			return nil, &net.DNSError{Name: name, IsNotFound: true}
		case "crowded.test":
			return nil, &net.DNSError{Name: name, Err: "socket: " + syscall.EMFILE.Error()}
		}
		return []netip.Addr{loopback}, nil
	})
	for range 3 {
		if body, err := get(t, c, fmt.Sprintf("http://a.test:%d/x", port), Anywhere); err != nil || body != fmt.Sprintf("a.test:%d/x", port) || lookups.Load() != 1 {
			t.Errorf("got %q, %v after %d look-ups", body, err, lookups.Load())
		}
	}
	if _, err := get(t, c, "http://gone.test/", Anywhere); fmt.Sprint(err) != "DNS knows no host gone.test" {
		t.Errorf("got %v", err)
	}
	if _, err := get(t, c, "http://crowded.test/", Anywhere); !errors.As(err, new(Local)) || !errors.Is(err, syscall.EMFILE) {
		t.Errorf("too few file handles are blamed on the site: %v", err)
	}
	second := netip.MustParseAddr("127.0.0.2")
	c.names.answers["a.test"].addrs = []netip.Addr{loopback, second}
	if !c.names.passOver("a.test", loopback) || c.names.answers["a.test"].addrs[0] != second {
		t.Error("a host's second address is not tried")
	}
}

func TestProxy(t *testing.T) {
	secure := httptest.NewTLSServer(echo)
	defer secure.Close()
	var requests atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if r.Method != http.MethodConnect {
			fmt.Fprint(w, "relayed ", r.RequestURI)
		} else if to, err := net.Dial("tcp", secure.Listener.Addr().String()); err == nil {
			from, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(from, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(to, from); _ = to.Close() }()
			_, _ = io.Copy(from, to)
		}
	}))
	defer proxy.Close()
	c := newClient(t, func(name string) ([]netip.Addr, error) {
		if name == "inside.test" {
			return []netip.Addr{loopback}, nil
		}
		return nil, &net.DNSError{Name: name, IsNotFound: true}
	})
	use := func(address string) {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
			t.Setenv(name, address)
		}
		t.Setenv("NO_PROXY", "none.test")
		c.proxyFor = proxyFromEnvironment()
	}
	use(strings.Replace(proxy.URL, "://", "://u:p@", 1))
	// The variables exempt loopback, which is all that the test certificate is good for.
	byVariables := c.proxyFor
	c.proxyFor = func(u *url.URL) (*url.URL, error) { return byVariables(&url.URL{Scheme: u.Scheme, Host: "a.test"}) }
	c.tls.RootCAs = x509.NewCertPool()
	c.tls.RootCAs.AddCert(secure.Certificate())
	for u, want := range map[string]string{"http://a.test/x": "relayed http://a.test/x", secure.URL + "/y": secure.Listener.Addr().String() + "/y"} {
		if body, err := get(t, c, u, Anywhere); body != want {
			t.Errorf("got %q, %v; want %q", body, err, want)
		}
	}
	for _, u := range []string{"http://inside.test/", "http://a.test/"} {
		if _, err := get(t, c, u, Promoted); err == nil || requests.Load() != 2 {
			t.Errorf("a promoted site's %s went to the proxy", u)
		}
	}
	use(proxy.URL)
	if _, err := get(t, c, "http://b.test/", Anywhere); !errors.As(err, new(Local)) {
		t.Errorf("the proxy's refusal is blamed on the site: %v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	const now = "Mon, 02 Jan 2006 15:04:05 GMT"
	for value, want := range map[string]time.Duration{
		"3": 3 * time.Second, "1e30": maxRetryAfter, "-1": 0, "NaN": 0, "soon": 0,
		"Mon, 02 Jan 2006 15:05:05 GMT": time.Minute, "Mon, 02 Jan 2006 15:00:00 GMT": 0,
	} {
		if got := parseRetryAfter(value, now); got != want {
			t.Errorf("%q is %v, want %v", value, got, want)
		}
	}
}

func TestStrainRisesAndFalls(t *testing.T) {
	quick := outcome{latency: time.Millisecond}
	for _, bad := range []outcome{{latency: time.Millisecond, failed: true}, {latency: time.Second}} {
		var s strain
		after := func(n int, o outcome) (extra time.Duration) {
			for range n {
				extra, _ = s.note(o, time.Second)
			}
			return extra
		}
		if well, first, later, healed := after(9, quick), after(2, bad), after(3, bad), after(20, quick); well != 0 || first == 0 || later <= first || healed != 0 {
			t.Errorf("%+v: slowed by %v, %v, %v and %v", bad, well, first, later, healed)
		}
	}
}

func TestBodiesShareABudget(t *testing.T) {
	const limit = 16 << 20
	var memory budget
	var readers sync.WaitGroup
	body := make([]byte, limit+1)
	for range 8 {
		readers.Go(func() {
			r := Response{loan: loan{budget: &memory}}
			defer r.Release()
			err := r.read(t.Context(), bytes.NewReader(body), -1, limit, func(time.Duration) {})
			time.Sleep(10 * time.Millisecond)
			memory.mu.Lock()
			defer memory.mu.Unlock()
			if !errors.Is(err, ErrTooLarge) || memory.used > bodyBudget+limit {
				t.Errorf("got %v with %d MB in use", err, memory.used>>20)
			}
		})
	}
	if readers.Wait(); memory.used != 0 || memory.overdrawn {
		t.Errorf("%d bytes were never repaid", memory.used)
	}
}

func TestSOCKS(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	const greeting, connect = "\x05\x01\x00", "\x05\x01\x00\x03\x06a.test\x00\x50"
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, step := range [][2]string{{greeting, "\x05\x00"}, {connect, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"}, {"GET /x HTTP/1.1", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"}} {
			got := make([]byte, len(step[0]))
			if _, _ = io.ReadFull(conn, got); string(got) != step[0] {
				return
			}
			fmt.Fprint(conn, step[1])
		}
		_, _ = io.Copy(io.Discard, conn)
	}()
	c := newClient(t, func(name string) ([]netip.Addr, error) { return nil, &net.DNSError{Name: name, IsNotFound: true} })
	c.proxyFor = func(*url.URL) (*url.URL, error) { return url.Parse("socks5://" + listener.Addr().String()) }
	if body, err := get(t, c, "http://a.test/x", Anywhere); body != "hi" {
		t.Errorf("got %q, %v", body, err)
	}
}
