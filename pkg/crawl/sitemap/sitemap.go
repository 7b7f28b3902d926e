// Package sitemap answers: which URLs does this sitemap list? It reads XML
// sitemaps and their indexes, RSS, Atom and plain text, gzipped or not.
package sitemap

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"webindex/pkg/site"
)

const (
	// MaxSize is the protocol's limit on a sitemap, after decompression.
	MaxSize = 50 << 20
	// maxToken bounds one line, tag or text, which a reader must hold whole.
	maxToken   = 4 << 20
	maxNesting = 100
)

// Kind says what a listed URL is.
type Kind uint8

// The kinds of URL.
const (
	Page Kind = iota
	Sitemap
)

// Visit takes a URL as it is written; the bytes are good only during the call.
type Visit func(kind Kind, written []byte)

var errTooLarge = fmt.Errorf("it is larger than %d MB, or a piece of it than %d MB", MaxSize>>20, maxToken>>20)

// bounded fails where a file, or the token in hand, grows too large.
type bounded struct {
	ctx          context.Context
	r            io.Reader
	total, token int
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.total > MaxSize || b.token > maxToken {
		return 0, errTooLarge
	}
	if err := context.Cause(b.ctx); err != nil {
		return 0, err
	}
	n, err := b.r.Read(p)
	b.total, b.token = b.total+n, b.token+n
	return n, err
}

// Read visits a file's URLs. A file that is no sitemap has none; an error means that some may have been missed.
func Read(ctx context.Context, file []byte, visit Visit) (err error) {
	source := &bounded{ctx: ctx, r: bytes.NewReader(file)}
	if bytes.HasPrefix(file, []byte("\x1f\x8b")) {
		if source.r, err = gzip.NewReader(source.r); err != nil {
			return err
		}
	}
	text := bufio.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(512) // the next read gives the error again
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")) {
		return readXML(text, source, visit)
	}
	lines := bufio.NewScanner(text)
	for lines.Buffer(nil, maxToken); lines.Scan(); source.token = 0 {
		line := bytes.TrimSpace(lines.Bytes())
		if scheme, _, _ := bytes.Cut(line, []byte("://")); bytes.EqualFold(scheme, []byte("http")) || bytes.EqualFold(scheme, []byte("https")) {
			visit(Page, line)
		}
	}
	return lines.Err()
}

func readXML(text io.Reader, source *bounded, visit Visit) error {
	decoder := xml.NewDecoder(text)
	decoder.Strict = false
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") { // a BOM has been acted on
			return r, nil
		}
		return charset.NewReaderLabel(label, r)
	}
	var open []string
	var content []byte
	for ; len(open) <= maxNesting; source.token = 0 {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := strings.ToLower(t.Name.Local)
			if len(open) == 0 && !slices.Contains([]string{"urlset", "sitemapindex", "rss", "rdf", "feed"}, name) {
				return nil
			}
			if open, content = append(open, name), content[:0]; within(open, "entry", "link") {
				if href := attribute(t, "href"); href != "" && slices.Contains([]string{"", "alternate"}, attribute(t, "rel")) {
					visit(Page, []byte(href))
				}
			}
		case xml.CharData:
			if len(content) <= 4*site.MaxURLLength {
				content = append(content, t...)
			}
		case xml.EndElement:
			switch written := bytes.TrimSpace(content); {
			case len(written) == 0:
			case within(open, "url", "loc"), within(open, "item", "link"):
				visit(Page, written)
			case within(open, "sitemap", "loc"):
				visit(Sitemap, written)
			}
			if open, content = open[:len(open)-1], content[:0]; len(open) == 0 {
				return nil
			}
		}
	}
	return fmt.Errorf("it nests more than %d elements", maxNesting)
}

func within(open []string, parent, name string) bool {
	return len(open) >= 2 && open[len(open)-1] == name && open[len(open)-2] == parent
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}
