package sitemap

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

const urlset = `<urlset xmlns:image="i"><url><loc> http://a.test/?a=1&amp;b=2 </loc><image:image><image:loc>/p.png</image:loc></image:image></url></urlset>`

var utf16, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + urlset)

var cases = []struct {
	file, want string
	fails      bool
}{
	{urlset, "0 http://a.test/?a=1&b=2;", false},
	{"\ufeff\n<?xml version='1.0'?>" + urlset + "<!-- cached --></br>", "0 http://a.test/?a=1&b=2;", false},
	{utf16, "0 http://a.test/?a=1&b=2;", false},
	{gzipped(urlset), "0 http://a.test/?a=1&b=2;", false},
	{"<urlset><url><loc>/?a=1&copy=2</loc></url><url><loc><![CDATA[/b]]></loc></url></urlset>", "0 /?a=1&copy=2;0 /b;", false},
	{`<?xml version="1.0" encoding="ISO-8859-1"?><urlset><url><loc>/` + "\xe9</loc></url></urlset>", "0 /é;", false},
	{"<sitemapindex><sitemap><loc>/s.xml</loc></sitemap></sitemapindex>", "1 /s.xml;", false},
	{"<rss><channel><link>/</link><item><link>/a</link></item></channel></rss>", "0 /a;", false},
	{`<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="/a"/></entry></feed>`, "0 /a;", false},
	{"\ufeffhttp://a.test/a\r\n\r\nNot found\nhttps://a.test/b", "0 http://a.test/a;0 https://a.test/b;", false},
	{"<!doctype html><html><p>Not found<script>a<b</script>", "", false},
	{"", "", false},
	{"<urlset><url><loc>/a</loc></url><url><loc>/b", "0 /a;", true},
	{"<urlset>" + strings.Repeat("<a>", 200), "", true},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		got := ""
		err := Read(t.Context(), []byte(c.file), func(kind Kind, written []byte) { got += fmt.Sprintf("%d %s;", kind, written) })
		if got != c.want || (err != nil) != c.fails {
			t.Errorf("%.70q gives %q, %v; want %q", c.file, got, err, c.want)
		}
	}
}

func TestBombs(t *testing.T) {
	for _, bomb := range []string{gzipped("<urlset>" + strings.Repeat(" ", 2*maxToken)), strings.Repeat(gzipped(strings.Repeat("x", 1<<20)+"\n"), 60)} {
		if err := Read(t.Context(), []byte(bomb), func(Kind, []byte) {}); err == nil {
			t.Error("read a bomb to its end")
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		_ = Read(t.Context(), file, func(_ Kind, written []byte) {
			if len(written) == 0 {
				t.Error("an empty URL")
			}
		})
	})
}
