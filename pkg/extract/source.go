package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
)

// source is a body as valid UTF-8.
type source struct {
	text   []byte
	syntax markup.Syntax
	// legacy is the body's encoding, unless that is one of Unicode's.
	legacy encoding.Encoding
}

const (
	byteOrderMark   = "\ufeff"
	prescanned      = 1024 // bytes
	defaultEncoding = "windows-1252"
)

// decode gives the body of a response of a textual type; Markdown comes as HTML.
func (r *Response) decode(t page.Type) source {
	contentType := r.Header.Get("Content-Type")
	s := source{text: r.Body}
	if t == page.HTML {
		s.syntax = markup.Syntax(strings.HasSuffix(mediaOf(contentType), "xml"))
	}
	start := r.Body
	if t != page.HTML {
		start = start[:min(len(start), len(byteOrderMark))] // a meta tag in plain text declares nothing
	}
	valid, head := utf8.Valid(r.Body), start[:min(len(start), prescanned)]
	if valid && !strings.Contains(contentType, "=") && (bytes.Contains(head, []byte("utf-8")) || bytes.Contains(head, []byte("UTF-8"))) {
		start = nil // the usual page; its meta tags need not be parsed
	}
	_, name, certain := charset.DetermineEncoding(start, contentType)
	if !certain && name == defaultEncoding {
		if valid {
			name = "utf-8"
		} else if t == page.HTML {
			name = lateEncoding(r.Body)
		}
	}
	if name != "utf-8" || !valid {
		enc, _ := charset.Lookup(name)
		// Decoders put U+FFFD for what they cannot read, and so do not fail.
		s.text, _ = enc.NewDecoder().Bytes(r.Body)
		if !strings.HasPrefix(name, "utf-") {
			s.legacy = enc
		}
	}
	s.text = bytes.TrimPrefix(s.text, []byte(byteOrderMark))
	if t == page.Markdown {
		return source{text: renderMarkdown(s.text)}
	}
	return s
}

var xmlEncoding = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"'>]+)`)

// lateEncoding finds the declarations that browsers obey and package charset
// does not see: XML's, and a meta tag past the first 1,024 bytes.
func lateEncoding(body []byte) string {
	var t markup.Token
	rest := body
	for tags := markup.Skim(rest, markup.HTML); tags.Next(&t); {
		if t.Kind == markup.StartTag && t.Atom == atom.Meta && bytes.Contains(bytes.ToLower(t.Data), []byte("charset")) {
			_, name, _ := charset.DetermineEncoding(rest[t.Offset:], "")
			return name
		}
		// The standard's prescan looks inside scripts and styles too.
		if t.Kind == markup.StartTag && t.Is(markup.Unseen) && len(body)-len(rest)+t.Offset < prescanned {
			rest = rest[t.End():]
			tags = markup.Skim(rest, markup.HTML)
		}
	}
	if declared := xmlEncoding.FindSubmatch(body); declared != nil {
		if enc, name := charset.Lookup(string(declared[1])); enc != nil && !strings.HasPrefix(name, "utf-16") {
			return name
		}
	}
	return defaultEncoding
}
