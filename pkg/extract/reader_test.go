package extract

import (
	"context"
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

func noPDF(context.Context, []byte) (Printed, error) {
	return Printed{}, Unreadable("the PDF is damaged")
}

func respond(contentType, body string) Response {
	return Response{URL: testURL, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

func readBody(t testing.TB, contentType, body string) (page.Record, page.Text) {
	t.Helper()
	return new(checker).check(t, respond(contentType, body), site.DefaultSettings())
}
