package parse

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"webindex/pkg/disk"
	"webindex/pkg/dump"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The first page takes longest, and those behind it outweigh maxAhead.
func TestPagesAreWrittenInTheirOrder(t *testing.T) {
	const count = 200
	files, err := spool.OpenFolder(disk.OS, t.TempDir())
	must(t, err)
	header, settings := spool.Header{Stamp: spool.Stamp{Site: 1, Crawl: 1, Part: 1}}, site.DefaultSettings()
	header.Scope.Site.Settings = settings
	out, err := spool.CreateUpdate(t.Context(), files, header)
	must(t, err)
	url := func(i int) site.URL { return site.URL(fmt.Sprintf("http://a.test/%d", i)) }
	given := 0
	next := func(c *dump.Capture, _ *[]byte) error {
		if given == count {
			return io.EOF
		}
		body := fmt.Sprintf("<title>%d</title>", given) + strings.Repeat("word ", maxAhead/count/2)
		if given == 0 {
			body += strings.Repeat("<b>x</b>", 500_000)
		}
		*c = dump.Capture{Record: page.Record{URL: url(given), Outcome: page.Fetched}, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(body)}
		given++
		return nil
	}
	to := &output{&settings, out}
	pages, err := newReaders(nil).convert(t.Context(), next, func(*dump.Capture, func()) (*output, error) { return to, nil })
	must(t, errors.Join(err, out.Publish(nil)))
	if pages != count {
		t.Errorf("%d pages were read, want %d", pages, count)
	}
	in, err := spool.OpenUpdate(t.Context(), files, header.Stamp)
	must(t, err)
	defer in.Close()
	for i := range count {
		record, text, err := in.Next()
		must(t, err)
		if record.URL != url(i) || text.Title != fmt.Sprint(i) {
			t.Fatalf("page %d is %s, with the title %q", i, record.URL, text.Title)
		}
	}
}
