package webgen

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// Shape is the size and layout of a web.
type Shape struct {
	Pages     int // a multiple of Sites
	Sites     int
	Strangers int // on each page, links to hosts outside the web that no other page lists
}

// SitePages is the size of each site.
func (s Shape) SitePages() int { return s.Pages / s.Sites }

// Web is a generated web. Its pages are numbered through, site after site, and each site has a loopback address.
type Web struct {
	Shape
	port     int
	versions []atomic.Uint32
}

// New makes the web that will be served on a port.
func New(shape Shape, port int) *Web { return &Web{shape, port, make([]atomic.Uint32, shape.Pages)} }

// Site n is at 127.16.0.1 plus n, leaving out the last bytes 0 and 251 to 255.
const (
	firstNetwork = 16
	perByte      = 250
)

// URL is a page's.
func (w *Web) URL(page int) string {
	site := page / w.SitePages()
	text := fmt.Appendf(nil, "http://127.%d.%d.%d:%d", firstNetwork+site/perByte/perByte, site/perByte%perByte, site%perByte+1, w.port)
	return string(w.appendPath(text, page))
}

func (w *Web) siteAt(address string) (int, bool) {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil || !parsed.Addr().Is4() {
		return 0, false
	}
	ip := parsed.Addr().As4()
	site := ((int(ip[1])-firstNetwork)*perByte+int(ip[2]))*perByte + int(ip[3]) - 1
	return site, site >= 0 && site < w.Sites
}

// Root is a site's URL.
func (w *Web) Root(site int) string { return w.URL(site * w.SitePages()) }

// Roots gives every site's URL.
func (w *Web) Roots() []string {
	roots := make([]string, w.Sites)
	for site := range roots {
		roots[site] = w.Root(site)
	}
	return roots
}

// Edit gives a page new text and links, and returns a word that now only this page holds.
func (w *Web) Edit(page int) string { return marker(page, w.versions[page].Add(1)) }

func (w *Web) find(r *http.Request) (int, bool) {
	site, ok := w.siteAt(r.Host)
	local, _ := strconv.Atoi(strings.TrimSuffix(r.URL.Path[strings.LastIndexByte(r.URL.Path, '-')+1:], ".html"))
	page := site*w.SitePages() + local
	return page, ok && local < w.SitePages() && string(w.appendPath(nil, page)) == r.URL.Path
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (w *Web) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	page, ok := w.find(r)
	if !ok {
		http.NotFound(response, r)
		return
	}
	version := w.versions[page].Load()
	etag := `"` + strconv.Itoa(int(version)) + `"`
	response.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		response.WriteHeader(http.StatusNotModified)
		return
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = w.appendHTML((*buffer)[:0], page, version)
	response.Header().Set("Content-Type", "text/html; charset=utf-8")
	response.Header().Set("Content-Length", strconv.Itoa(len(*buffer)))
	_, _ = response.Write(*buffer)
}

// Serve answers for all sites until ctx ends. One socket takes every address of
// the loopback interface and of no other, since ten thousand would use up the file handles.
func (w *Web) Serve(ctx context.Context, server *http.Server) error {
	loopbackOnly := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) (err error) {
		if failed := socket.Control(func(fd uintptr) { err = syscall.BindToDevice(int(fd), "lo") }); failed != nil {
			return failed
		}
		return err
	}}
	listener, err := loopbackOnly.Listen(ctx, "tcp4", ":"+strconv.Itoa(w.port))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}

// WriteText writes a line for each of the first pages, as they are before any edit: the title, a tab, and the body.
func WriteText(to io.Writer, pages int) error {
	buffered := bufio.NewWriterSize(to, 1<<16)
	var line []byte
	for page := range pages {
		line = append(appendTitle(line[:0], page), '\t')
		line = append(appendTitle(line, page), ' ')
		line = append(appendWords(line, body(page, 0)), '\n')
		if _, err := buffered.Write(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
