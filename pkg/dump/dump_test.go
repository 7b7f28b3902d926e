package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func sample(t testing.TB) ([]byte, []Capture) {
	at := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	header := http.Header{"Content-Type": {"text/html"}, "Etag": {`"a\b"`}, "Location": {"../c"}, "Set-Cookie": {"secret=1"}}
	body := []byte("<p>one\r\n\r\nWARC/1.1\r\n")
	captures := []Capture{
		{Classify("http://a.test/", 200, header, at), header, body},
		{Classify("http://a.test/same", 304, header, at), header, nil},
		{Classify("http://a.test/a/b", 301, header, at), header, nil},
		{Record: page.Record{URL: "http://a.test/x", Outcome: page.Disallowed, Reason: "line 2:\r\nWARC-Type: \xff", At: at, Flags: page.Probe}},
	}
	captures[0].Record.Validators.Hash, captures[1].Record.Validators.Hash = page.HashOf(body), page.HashOf(nil)
	var file bytes.Buffer
	w, err := NewWriter(&file, spool.Header{Stamp: spool.Stamp{Site: 1, Crawl: 2, Part: 3}})
	for i := range captures {
		err = errors.Join(err, w.Add(&captures[i]))
	}
	if err := errors.Join(err, w.Close(&spool.End{Requests: 3})); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), captures
}

func readAll(next func(*Capture, *[]byte) error) (captures []Capture, err error) {
	for {
		var c Capture
		if err := next(&c, new([]byte)); errors.Is(err, io.EOF) {
			return captures, nil
		} else if err != nil {
			return nil, err
		}
		captures = append(captures, c)
	}
}

func read(file []byte) (*Reader, []Capture, error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, nil, err
	}
	captures, err := readAll(r.Next)
	return r, captures, err
}

func TestRoundTrip(t *testing.T) {
	file, want := sample(t)
	r, got, err := read(file)
	if err != nil || len(got) != len(want) || r.Header.Part != 3 || r.End.Requests != 3 {
		t.Fatalf("read %d captures: %v", len(got), err)
	}
	for i := range want {
		if !reflect.DeepEqual(got[i].Record, want[i].Record) || !bytes.Equal(got[i].Body, want[i].Body) {
			t.Errorf("got %+v, want %+v", got[i], want[i])
		}
	}
	if got[2].Record.Target != "http://a.test/c" || bytes.Contains(file, []byte("secret")) {
		t.Errorf("the redirect leads to %s, or a cookie was stored", got[2].Record.Target)
	}
}

func TestAnotherReaderFindsItValid(t *testing.T) {
	file, captures := sample(t)
	in := bufio.NewReader(bytes.NewReader(file))
	unmarshaler := gowarc.NewUnmarshaler(gowarc.WithStrictValidation())
	for range len(captures) + 2 {
		record, _, findings, err := unmarshaler.Unmarshal(in)
		if err != nil || len(findings) > 0 {
			t.Fatal(err, findings)
		}
		_ = record.Close()
	}
	if in.Buffered() > 0 {
		t.Error("bytes follow the last record")
	}
}

func TestDamageIsDetected(t *testing.T) {
	file, _ := sample(t)
	for i := range file {
		if _, _, err := read(file[:i]); !errors.Is(err, codec.ErrCorrupt) {
			t.Fatalf("cut at %d: %v", i, err)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		if _, _, err := read(flipped); !errors.Is(err, codec.ErrCorrupt) {
			t.Fatalf("flipped at %d: %v", i, err)
		}
	}
}

func wantAll(u site.URL) (site.URL, site.Size, bool) { return u, 100, u.Host() == "a.test" }

func TestForeign(t *testing.T) {
	var zipped bytes.Buffer
	zw := gzip.NewWriter(&zipped)
	_, _ = zw.Write([]byte("zipped"))
	_ = zw.Close()
	var file bytes.Buffer
	for _, r := range [][3]string{
		{"request", "<http://a.test/>", "GET / HTTP/1.1\r\n\r\n"},
		{"response", "<http://a.test/>", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nchu\r\n3\r\nnks\r\n0\r\n\r\n"},
		{"response", "http://A.test/%7ez#top", "HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + zipped.String()},
		{"response", "http://a.test/short", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut"},
		{"response", "http://a.test/robots.txt", "HTTP/1.1 200 OK\r\n\r\n"},
		{"response", "http://other.test/", "HTTP/1.1 200 OK\r\n\r\n"},
		{"response", "dns:a.test", "1"},
	} {
		fmt.Fprintf(&file, "WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", r[0], r[1], len(r[2]), r[2])
	}
	foreign, err := NewForeign(&file, "x.warc", wantAll)
	if err != nil {
		t.Fatal(err)
	}
	captures, err := readAll(foreign.Next)
	var got []string
	for _, c := range captures {
		got = append(got, fmt.Sprintf("%s %s %s", c.Record.URL, outcomeNames[c.Record.Outcome], c.Body))
	}
	if want := []string{"http://a.test/ fetched chunks", "http://a.test/~z fetched zipped", "http://a.test/short failed "}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzReaders(f *testing.F) {
	file, _ := sample(f)
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, _, err := read(file); err != nil && !errors.Is(err, codec.ErrCorrupt) && !errors.Is(err, codec.ErrNewer) {
			t.Errorf("own reader: %v", err)
		}
		foreign, _ := NewForeign(bytes.NewReader(file), "x.warc", wantAll)
		if _, err := readAll(foreign.Next); err != nil && !errors.Is(err, codec.ErrCorrupt) {
			t.Errorf("foreign reader: %v", err)
		}
	})
}
