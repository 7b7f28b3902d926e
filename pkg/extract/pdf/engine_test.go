package pdf

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"webindex/pkg/extract"
	"webindex/pkg/page"
	"webindex/pkg/session"
)

// file numbers the objects from 1; the first is the catalog.
func file(trailer string, objects ...string) []byte {
	body, table := "%PDF-1.4\n", ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R%[4]s>>\nstartxref\n%d\n%%%%EOF\n",
		body, len(objects)+1, table, trailer, len(body))
}

func stream(keys, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(data), data)
}

func pageWith(contents int, resources string) string {
	return fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents %d 0 R"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>%s>>>>", contents, resources)
}

// manual has two pages, and an outline that runs in a circle.
func manual(trailer string) []byte {
	return file("/Info 9 0 R"+trailer,
		"<</Type/Catalog/Pages 2 0 R/Lang(en-GB)/Outlines<</First 7 0 R>>>>", "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]>>",
		pageWith(5, ""), pageWith(6, ""),
		stream("", "BT/F 12 Tf 14 TL 20 200 Td(The manual)Tj(explains check-)'(points well)' ET"),
		stream("", "BT/F 12 Tf 14 TL 20 200 Td(2 Recovery)Tj(replays the log)' ET"),
		"<</Title(Recovery)/Dest[4 0 R/Fit]/Next 8 0 R>>", "<</Title(Absent)/Dest[4 0 R/Fit]/Next 7 0 R>>",
		"<</Title(draft.doc)/Subject(On logs)/ModDate(D:20240301100000+02'00')>>")
}

// endless draws a form that draws the next 50 times, ten deep.
func endless() []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", pageWith(4, "/XObject<</X 5 0 R>>"), stream("", "/X Do")}
	for n := 5; n < 15; n++ {
		keys := fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", n+1)
		objects = append(objects, stream(keys, strings.Repeat("/X Do q Q q Q q Q q Q ", 50)))
	}
	return file("", objects...)
}

func TestEngine(t *testing.T) {
	if session.Racing {
		t.Skip("compiling the engine takes a minute under the race detector; .ci/run runs this without")
	}
	cache := t.TempDir()
	engine := New(cache)
	defer func() { _ = engine.Close() }()
	read := func(ctx context.Context, body []byte) (record page.Record, text page.Text, err error) {
		response := extract.Response{URL: "http://site.test/a.pdf", Header: http.Header{}, Body: body}
		err = extract.NewReader(engine.Read).Read(ctx, response, &record, &text)
		return record, text, err
	}
	refused := func(body []byte, reason string) {
		t.Helper()
		record, text, err := read(t.Context(), body)
		if err != nil || record.Outcome != page.File || record.Type != page.PDF || !strings.Contains(record.Reason, reason) || !text.Empty() {
			t.Errorf("want a file that is %s; got %+v, %+v, %v", reason, record, text, err)
		}
	}
	readsManual := func() {
		t.Helper()
		want := page.Text{Title: "The manual", Description: "On logs", Language: "en",
			Body:     "The manual explains checkpoints well\n2 Recovery replays the log",
			Sections: []page.Section{{Start: 37, HeadingEnd: 37, Level: 6, Anchor: "page=2"}, {Start: 39, HeadingEnd: 47, Level: 1, Anchor: "page=2"}}}
		record, text, err := read(t.Context(), manual(""))
		if err != nil || !reflect.DeepEqual(text, want) || !record.Modified.Equal(time.Date(2024, 3, 1, 8, 0, 0, 0, time.UTC)) {
			t.Errorf("got %+v, %+v, %v", record, text, err)
		}
	}

	refused([]byte("<html>not found"), "damaged")
	if entries, _ := os.ReadDir(cache); len(entries) > 0 {
		t.Error("the engine started before it was needed")
	}
	readsManual()
	if compiled, _ := filepath.Glob(filepath.Join(cache, cacheFolder, "*", "*")); len(compiled) == 0 {
		t.Error("nothing is cached")
	}
	refused(manual("")[:100], "damaged")
	key := strings.Repeat("ab", 32)
	refused(manual("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>"), "encrypted")
	refused(file("", "<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", pageWith(4, ""), stream("", "0 0 9 9 re f")), "no text")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, _, err := read(ctx, endless()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an interrupted read gives %v", err)
	}
	engine.pageTime = 50 * time.Millisecond
	refused(endless(), "too slow")
	engine.pageTime = maxPageTime
	readsManual()
}
