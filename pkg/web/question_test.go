package web

import (
	"net/http"
	"net/url"
	"testing"
	"unicode/utf8"

	"webindex/pkg/query"
)

func FuzzParameters(f *testing.F) {
	f.Add("q=a;b%ff&n=10&offset=990&site=&site=a.test&prefix=1")
	f.Add("q=%&n=-1")
	f.Fuzz(func(t *testing.T, raw string) {
		given := parametersOf(&http.Request{URL: &url.URL{RawQuery: raw}})
		request := given.request(&Portal{})
		request.Limit, request.Offset = given.number("n", defaultHits), given.number("offset", 0)
		if given.check(request) != nil {
			return
		}
		if !utf8.ValidString(request.Text) || request.Limit < 1 || request.Offset < 0 || request.Limit+request.Offset > query.MaxDepth {
			t.Errorf("%q was let through as %+v", raw, request)
		}
	})
}
