package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/http/httpguts"

	"webindex/pkg/dump"
)

const (
	maxHeaders = 128 << 10
	// The body of an error or a redirect is read this far, only to keep the connection.
	maxDrain  = 64 << 10
	drainTime = time.Second
)

// exchange sends the request, on a new connection if line is nil, and reads the
// answer. It gives the connection if that can be used again, and how long the headers took.
func (c *Client) exchange(ctx context.Context, line *conn, to route, request *Request, response *Response) (kept *conn, waited time.Duration, err error) {
	deadline := time.Now().Add(request.Settings.Timeout.Std())
	reused := line != nil
	if !reused {
		if line, err = c.dial(ctx, to, deadline); err != nil {
			return nil, 0, err
		}
	}
	stop := context.AfterFunc(ctx, func() { _ = line.Close() })
	defer func() {
		if !stop() || kept == nil {
			kept, _ = nil, line.Close()
		}
	}()
	_ = line.SetDeadline(deadline) // fails only where the write does
	method, began := http.MethodGet, time.Now()
	if request.Head {
		method = http.MethodHead
	}
	response.Sent = c.compose(method, to, request)
	text := response.Sent + "\r\n"
	if to.relayed() {
		text = response.Sent + to.proxyAuthorization() + "\r\n"
	}
	var answer *http.Response
	if _, err = io.WriteString(line.Conn, text); err == nil {
		answer, err = line.readHeaders(method) //nolint:bodyclose // closing would read an endless body; the connection is closed instead
	}
	if err != nil {
		if reused && !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, errLongHeaders) {
			err = errStale
		}
		return nil, 0, err
	}
	waited = time.Since(began)
	if to.relayed() && answer.StatusCode == http.StatusProxyAuthRequired {
		return nil, waited, errProxyPassword
	}
	response.Status, response.Header, response.final = answer.StatusCode, answer.Header, answer.Close
	request.Jar.keep(request.URL, answer)
	whole, err := line.finish(ctx, deadline, answer, request, response)
	if whole && !answer.Close && line.in.Buffered() == 0 {
		line.idleSince, kept = time.Now(), line
	}
	return kept, waited, err
}

func (c *Client) compose(method string, to route, request *Request) string {
	target := request.URL.Target()
	if to.relayed() {
		target = string(request.URL)
	}
	var b strings.Builder
	b.Grow(len(request.URL) + len(c.headers) + 192)
	for _, piece := range [...]string{method, " ", target, " HTTP/1.1\r\nHost: ", request.URL.Host(), "\r\n", c.headers} {
		b.WriteString(piece)
	}
	for _, field := range [...]struct{ name, value string }{
		{"If-None-Match: ", request.Validators.ETag}, {"If-Modified-Since: ", request.Validators.LastModified}, {"Cookie: ", request.Jar.header(request.URL)},
	} {
		if field.value != "" && httpguts.ValidHeaderFieldValue(field.value) {
			b.WriteString(field.name)
			b.WriteString(field.value)
			b.WriteString("\r\n")
		}
	}
	return b.String()
}

// readHeaders passes over interim responses, such as 103 Early Hints.
func (c *conn) readHeaders(method string) (*http.Response, error) {
	c.allowance = maxHeaders
	defer func() { c.allowance = math.MaxInt64 }()
	for request := (&http.Request{Method: method}); ; {
		answer, err := http.ReadResponse(c.in, request)
		if err != nil && c.allowance <= 0 {
			return nil, errLongHeaders
		}
		if err != nil || answer.StatusCode/100 != 1 {
			return answer, err
		}
	}
}

// finish reads the body if it is wanted, and reports whether the response was read to its end.
func (c *conn) finish(ctx context.Context, deadline time.Time, answer *http.Response, request *Request, response *Response) (whole bool, err error) {
	switch succeeded := answer.StatusCode/100 == 2; {
	case request.Head:
		return true, nil
	case !succeeded:
		if answer.Body != http.NoBody {
			_ = c.SetDeadline(time.Now().Add(min(drainTime, time.Until(deadline))))
			_, err = io.CopyN(io.Discard, answer.Body, maxDrain)
		}
		return answer.Body == http.NoBody || errors.Is(err, io.EOF), nil
	case request.Wants != nil && !request.Wants(answer.Header):
		return answer.Body == http.NoBody, nil
	}
	body, expected := io.Reader(answer.Body), answer.ContentLength
	if expected > 1 {
		// A large read passes the connection's buffer by. The last byte goes through it, so that a surplus shows there.
		body = io.MultiReader(io.LimitReader(body, expected-1), body)
	}
	switch coding := strings.ToLower(answer.Header.Get("Content-Encoding")); {
	case expected == 0:
	case coding == "gzip" || coding == "x-gzip" || coding == "deflate":
		if body, err = dump.Decompress(body, coding); err != nil {
			return false, fmt.Errorf("its %s coding is damaged: %w", coding, err)
		}
		expected = -1
	case coding == "br" || coding == "zstd" || coding == "compress" || strings.Contains(coding, ","):
		return false, fmt.Errorf("it is coded with %q, which was not asked for", coding)
	}
	// Time spent waiting for memory is not the server's.
	err = response.read(ctx, body, expected, int64(request.Limit), func(waited time.Duration) {
		deadline = deadline.Add(waited)
		_ = c.SetDeadline(deadline)
	})
	if errors.Is(err, gzip.ErrHeader) { // bytes after a whole stream, which browsers ignore
		return false, nil
	}
	if err == nil && answer.ContentLength >= 0 && c.hasSurplus() {
		err = errSurplus
	}
	return err == nil && (expected >= 0 || atEnd(answer.Body)), err
}

func atEnd(body io.Reader) bool {
	_, err := body.Read(make([]byte, 1))
	return errors.Is(err, io.EOF)
}

// hasSurplus reports whether more than white space has arrived behind the body, which was then cut short by its stated length.
func (c *conn) hasSurplus() bool {
	surplus, _ := c.in.Peek(c.in.Buffered())
	return len(bytes.Trim(surplus, " \t\r\n\x00")) > 0
}

// alive reports whether an idle connection is still open and silent. Finding
// that out by a failed request would cost the site a turn.
func (c *conn) alive() bool {
	if time.Since(c.idleSince) < 20*time.Millisecond {
		return true
	}
	_ = c.SetReadDeadline(time.Now().Add(300 * time.Microsecond))
	_, err := c.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}
