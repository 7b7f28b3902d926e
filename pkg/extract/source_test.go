package extract

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"webindex/pkg/page"
	"webindex/pkg/session"
)

func TestStandardEncodingCases(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(session.Data(t, "html5lib-encoding"), "*.dat"))
	must(t, err)
	const probe = "\n\xa4\xb1\xe8\xf0" // not UTF-8, and different in each of the encodings
	cases := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for _, c := range strings.Split(string(data), "#data\n")[1:] {
			cases++
			body, label, _ := strings.Cut(c, "\n#encoding\n")
			enc, name := charset.Lookup(label)
			want, err := enc.NewDecoder().String(probe)
			must(t, err)
			response := respond("text/html", body+probe)
			got := string(response.decode(page.HTML).text)
			if got = got[strings.LastIndexByte(got, '\n'):]; got != want {
				t.Errorf("%s: %.200q is not read as %s", filepath.Base(file), body, name)
			}
		}
	}
	if t.Log(cases, "cases"); cases == 0 {
		t.Error("no cases")
	}
}

func TestEncodings(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ label, contentType, prefix, word, query string }{
		{"shift_jis", "text/html", "<meta charset=Shift_JIS>", "日本", "%93%FA%96{"},
		{"gbk", "text/html; charset=gb2312", "<meta charset=utf-8>", "中文", "%D6%D0%CE%C4"},
		{"koi8-r", "text/html", padding + "<meta charset=koi8-r>", "да", "%C4%C1"},
		{"euc-kr", xhtmlMedia, `<?xml version="1.0" encoding="EUC-KR"?>`, "한", "%C7%D1"},
		{"iso-2022-jp", "text/html", "<meta charset=iso-2022-jp>", "日", ""},
		{"windows-1252", "text/html", "", "père", "p%E8re"},
		{"utf-8", "text/html", padding, "père", "p%C3%A8re"},
		{"utf-16le", "text/html; charset=utf-8", "\ufeff", "père", "p%C3%A8re"},
		{"utf-16be", "text/html; charset=utf-16be", "", "père", "p%C3%A8re"},
		{"utf-16le", "text/markdown", "\ufeff", "père", "p%C3%A8re"},
	} {
		enc, _ := charset.Lookup(c.label)
		body, err := enc.NewEncoder().String(c.prefix + `<a href="a?` + c.word + `">` + c.word + "</a>")
		must(t, err)
		record, text := readBody(t, c.contentType, body)
		if text.Body != c.word || len(record.Links) != 1 || !strings.HasSuffix(string(record.Links[0].URL), c.query) {
			t.Errorf("%s as %s: got %q and %v", c.label, c.contentType, text.Body, record.Links)
		}
	}
}
