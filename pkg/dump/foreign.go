package dump

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// Foreign reads the responses in another crawler's WARC 1.0 or 1.1 file.
type Foreign struct {
	*records
	plain io.ReadCloser
	want  Want
}

// Want gives a URL in its site's spelling, and the largest body to read; or false, to pass the URL over.
type Want func(site.URL) (spelled site.URL, limit site.Size, ok bool)

// NewForeign reads a WARC file that is compressed as its name says.
func NewForeign(r io.Reader, name string, want Want) (*Foreign, error) {
	encoding := ""
	if strings.HasSuffix(name, ".gz") {
		encoding = "gzip"
	} else if strings.HasSuffix(name, ".zst") {
		encoding = "zstd"
	}
	plain, err := Decompress(r, encoding)
	if err != nil {
		return nil, fmt.Errorf("%w: it is not compressed with %s, as its name says", codec.ErrCorrupt, encoding)
	}
	return &Foreign{newRecords(blaming{plain}), plain, want}, nil
}

// blaming puts a decompressor's complaints down to the file; a disk's errors name their path.
type blaming struct{ io.Reader }

func (b blaming) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %s", codec.ErrCorrupt, err.Error())
	}
	return n, err
}

// Close frees the decompressor.
func (f *Foreign) Close() error { return f.plain.Close() }

// Decompress undoes an HTTP content coding.
func Decompress(r io.Reader, encoding string) (io.ReadCloser, error) {
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "", "identity":
		return io.NopCloser(r), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(r)
	case "deflate":
		return zlib.NewReader(r)
	case "zstd":
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, fmt.Errorf("the content coding %q is not read", encoding)
}

// headAllowance is how far a response with its headers and chunk marks may pass the limit on its body.
const headAllowance = 1 << 20

// Next fills c with the next wanted response, or gives io.EOF. The body lies in *buffer, which is reused.
func (f *Foreign) Next(c *Capture, buffer *[]byte) error {
	for {
		if err := f.next(); errors.Is(err, io.EOF) && f.number == 1 {
			return fmt.Errorf("%w: it is empty", codec.ErrCorrupt)
		} else if err != nil {
			return err
		}
		// WARC 1.0's grammar put the URI in angle brackets, and wget writes them.
		uri := strings.Trim(f.fields.Get("Warc-Target-Uri"), "<>")
		u, ok := site.Resolve(site.URL(uri), "")
		var limit site.Size
		if ok && f.fields.Get("Warc-Type") == "response" && u.Target() != "/robots.txt" {
			u, limit, ok = f.want(u)
		}
		if !ok || limit == 0 || f.length > int64(limit)+headAllowance {
			if err := f.skip(); err != nil {
				return err
			}
			continue
		}
		block, err := f.block(*buffer)
		if err != nil {
			return err
		}
		if *buffer = block; !digestHolds(f.fields.Get("Warc-Block-Digest"), block) {
			return f.damaged("does not match its digest")
		}
		if f.capture(c, u, limit, block) {
			return nil
		}
	}
}

// digestHolds checks the digest that nearly all crawlers write, SHA-1 in base 32, and trusts others.
func digestHolds(labelled string, block []byte) bool {
	want, ok := strings.CutPrefix(labelled, "sha1:")
	if !ok || len(want) != base32.StdEncoding.EncodedLen(sha1.Size) {
		return true
	}
	sum := sha1.Sum(block)
	return strings.EqualFold(base32.StdEncoding.EncodeToString(sum[:]), want)
}

// capture reports false for a response that says nothing sure about its page.
func (f *Foreign) capture(c *Capture, u site.URL, limit site.Size, block []byte) bool {
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(block)), nil)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	at, err := time.Parse(time.RFC3339, f.fields.Get("Warc-Date"))
	if err != nil {
		at = time.Now()
	}
	*c = Capture{Record: Classify(u, response.StatusCode, response.Header, at), Header: response.Header}
	if c.Record.Outcome != page.Fetched {
		return c.Record.Outcome != page.Unchanged
	}
	if f.fields.Get("Warc-Truncated") != "" {
		return false
	}
	plain, err := Decompress(response.Body, response.Header.Get("Content-Encoding"))
	if err == nil {
		c.Body, err = io.ReadAll(io.LimitReader(plain, int64(limit)+1))
		_ = plain.Close()
	}
	if len(c.Body) > int(limit) {
		err = fmt.Errorf("it is larger than max-size, %s", limit)
	}
	if err != nil {
		c.Record.Outcome, c.Record.Reason, c.Body = page.Failed, "its archived body cannot be read: "+err.Error(), nil
		return true
	}
	c.Record.Validators.Hash = page.HashOf(c.Body)
	return true
}
