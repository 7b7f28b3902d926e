package extract

import (
	"net/http"
	"testing"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

const testURL = "http://site.test/docs/page.html"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func respond(contentType, body string) Response {
	return Response{URL: testURL, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

func read(t testing.TB, response Response, settings site.Settings) (record page.Record, text page.Text) {
	t.Helper()
	r := NewReader(nil)
	must(t, r.Configure(settings))
	must(t, r.Read(t.Context(), response, &record, &text))
	return record, text
}

func readBody(t testing.TB, contentType, body string) (page.Record, page.Text) {
	t.Helper()
	return read(t, respond(contentType, body), site.DefaultSettings())
}
