package extract

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

var (
	corpusFolder = flag.String("corpus", "", "a folder of HTML pages to test and time on, instead of ../shared/data/articles")
	corpusStride = flag.Int("stride", 1, "take every Nth page of the corpus")
)

func realPages(t testing.TB) (pages []Response, size int64) {
	add := func(name string, body []byte) {
		response := respond("text/html", "")
		response.URL, _ = site.Resolve(testURL, name)
		response.Body = body
		pages, size = append(pages, response), size+int64(len(body))
	}
	if *corpusFolder == "" {
		for _, a := range articles(t) {
			add(a.ID, a.HTML)
		}
		return pages, size
	}
	seen := 0
	must(t, filepath.WalkDir(*corpusFolder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".html") {
			return err
		}
		if seen++; seen%*corpusStride != 0 {
			return nil
		}
		body, err := os.ReadFile(path)
		add(path, body)
		return err
	}))
	return pages, size
}

// checker holds a Finder and a Reader to what they promise, on any body.
type checker struct {
	finder Finder
	reader *Reader
}

func (c *checker) check(t testing.TB, response Response, settings site.Settings) (record page.Record, text page.Text) {
	t.Helper()
	if c.reader == nil {
		c.reader = NewReader(noPDF)
	}
	must(t, c.reader.Configure(settings))
	must(t, c.reader.Read(t.Context(), response, &record, &text))
	if fault := faultOf(&text); fault != "" {
		t.Fatalf("%s: %s in %.2000q", response.URL, fault, text.Body)
	}
	var want Found
	for _, link := range record.Links {
		if link.Flags&page.NoFollow == 0 {
			want.Links = append(want.Links, link.URL)
		}
		if link.URL == response.URL || len(link.Text) > maxLinkText || !isClean(link.Text) {
			t.Fatalf("%s: bad link %+v", response.URL, link)
		}
	}
	if record.Outcome == page.MovedTemporarily {
		want.Refresh = record.Target
	} else {
		want.Canonical = record.Target
	}
	got := c.finder.Find(response, &settings)
	if record.Outcome != page.File && (!slices.Equal(got.Links, want.Links) || got.Refresh != want.Refresh || got.Canonical != want.Canonical) {
		t.Fatalf("%s: the Finder gives %.2000v, the Reader %.2000v", response.URL, got, want)
	}
	return record, text
}

func isClean(s string) bool {
	line := strings.ReplaceAll(s, "\n", " ")
	return utf8.ValidString(s) && strings.Join(strings.Fields(line), " ") == line && !strings.ContainsFunc(line, unicode.IsControl)
}

// faultOf names the first way in which a text is not what package page says.
func faultOf(text *page.Text) string {
	for _, field := range []string{text.Title, text.Description, text.Keywords, text.Body} {
		if !isClean(field) {
			return "stray space or control character"
		}
	}
	at := uint32(0)
	advance := func(start, end uint32) bool {
		ok := at <= start && start <= end && int(end) <= len(text.Body) && isClean(text.Body[start:end])
		at = end
		return ok
	}
	for _, s := range text.Sections {
		if !advance(s.Start, s.HeadingEnd) || s.Level < 1 || s.Level > page.TermLevel {
			return fmt.Sprintf("bad section %+v", s)
		}
	}
	at = 0
	for _, m := range text.Marks {
		if !advance(m.Start, m.End) || m.Start == m.End {
			return fmt.Sprintf("bad mark %+v", m)
		}
	}
	if int(text.ExcerptStart) > len(text.Body) {
		return "bad excerpt start"
	}
	return ""
}

func TestFinderAndReaderAgreeOnRealPages(t *testing.T) {
	pages, _ := realPages(t)
	var c checker
	links := 0
	for _, response := range pages {
		record, _ := c.check(t, response, site.DefaultSettings())
		links += len(record.Links)
	}
	if t.Logf("%d pages, %d links", len(pages), links); links < len(pages) {
		t.Error("too few links to tell")
	}
}

func benchmarkPages(b *testing.B, each func(Response)) {
	pages, size := realPages(b)
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, response := range pages {
			each(response)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	r := NewReader(nil)
	var record page.Record
	var text page.Text
	benchmarkPages(b, func(response Response) { must(b, r.Read(b.Context(), response, &record, &text)) })
}

func BenchmarkFind(b *testing.B) {
	var f Finder
	settings := site.DefaultSettings()
	benchmarkPages(b, func(response Response) { f.Find(response, &settings) })
}

// BenchmarkTokenize is the floor under BenchmarkRead.
func BenchmarkTokenize(b *testing.B) {
	var z markup.Tokenizer
	var t markup.Token
	benchmarkPages(b, func(response Response) {
		for z.Reset(response.Body, markup.HTML); z.Next(&t); {
		}
	})
}
