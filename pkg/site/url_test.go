package site_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/session"
	"webindex/pkg/site"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]site.URL{
		" Docs.Example.TEST ":                     "https://docs.example.test/",
		"HTTP://a.test.:80/%7eme/%c3%a9/é#top":    "http://a.test/~me/%C3%A9/%C3%A9",
		"127.0.0.1:8080/x":                        "http://127.0.0.1:8080/x",
		"localhost":                               "http://localhost/",
		"a.test:443":                              "https://a.test/",
		"a.test:80":                               "http://a.test/",
		"a.test/at:80":                            "https://a.test/at:80",
		"a.test/go?to=http://b.test/":             "https://a.test/go?to=http://b.test/",
		"bücher.test":                             "https://xn--bcher-kva.test/",
		"http://a.test/p;jsessionid=1?b=2&utm_x=": "http://a.test/p?b=2",
		"http://a.test/?z=1&PHPSESSID=9&sid=7":    "http://a.test/?z=1&sid=7",
		"http://a.test/100%?":                     "http://a.test/100%25",
	} {
		if got, err := site.Parse(typed); got != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", "not a url", "ftp://a.test/", "http://", "http:/a.test", "http//a.test", "/docs", "a..test", "a.test,b.test", "http://a.test:99999", "mailto:a@b.test", "http://me:secret@a.test/", "me:secret@a b"} {
		if got, err := site.Parse(typed); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%q) = %q, %v", typed, got, err)
		}
	}
}

func TestFolder(t *testing.T) {
	for path, want := range map[site.URL]site.URL{
		"/": "/", "/physics": "/physics/", "/a/b.html": "/a/", "/docs/3.11": "/docs/3.11/", "/v2.x": "/v2.x/", "/~j.doe": "/~j.doe/", "/a/?q=b/c": "/a/",
	} {
		if got := ("http://a.test" + path).Folder(); got != "http://a.test"+want {
			t.Errorf("the folder of %s is %s, want %s", path, got, want)
		}
	}
}

func TestWebPlatformCases(t *testing.T) {
	data, err := os.ReadFile(session.Data(t, "wpt-url/urltestdata.json"))
	var entries []json.RawMessage
	if err != nil || json.Unmarshal(data, &entries) != nil {
		t.Fatal("unreadable cases: ", err)
	}
	checked := 0
	for _, entry := range entries {
		var c struct {
			Input, Base, Protocol, Hostname, Port, Pathname, Search string
			Failure                                                 bool
		}
		if json.Unmarshal(entry, &c) != nil {
			continue // a comment
		}
		if c.Base == "" && (strings.HasPrefix(c.Input, "http://") || strings.HasPrefix(c.Input, "https://")) {
			c.Base = "http://base.test/"
		}
		// The parser refuses xn-- labels that are not valid Punycode; the standard lets them through.
		if !strings.HasPrefix(c.Base, "http") || strings.HasSuffix(c.Hostname, "xn--pokxncvks") || c.Hostname == "xn--" {
			continue
		}
		var want site.URL
		if host := strings.TrimRight(c.Hostname, "."); !c.Failure && host != "" && (c.Protocol == "http:" || c.Protocol == "https:") {
			want = site.URL(c.Protocol + "//" + strings.TrimSuffix(host+":"+c.Port, ":") + site.NormalizeEscapes(c.Pathname+c.Search))
		}
		if got, _ := site.Resolve(site.URL(c.Base), c.Input); got != want {
			t.Errorf("%q on %s is %q, want %q", c.Input, c.Base, got, want)
		}
		checked++
	}
	if checked < 400 {
		t.Errorf("only %d cases apply", checked)
	}
}

func TestResolverAgreesWithResolve(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"../", "./", "/", "a", "b.html", ".", "..", "#", "x", "?", " ", "%2e", "%7E", `\`, "http://", "https://", "http://A.test/", "https://b.test:443/", "http://1/", "@", ":", "é", ";jsessionid=1", "\n", "~", "&", "^"})
	bases := rapid.SampledFrom([]site.URL{"http://a.test/", "https://a.test:8/d/e/f.html?g=/h", "http://a.test/d//e/"})
	var resolver site.Resolver
	session.Property(t, 200, func(t *rapid.T) {
		for range 50 {
			base, href := bases.Draw(t, "base"), strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "href"), "")
			resolver.SetBase(base)
			got, _ := resolver.Resolve([]byte(href))
			if want, _ := site.Resolve(base, href); got != want {
				t.Fatalf("%q on %s is %q, want %q", href, base, got, want)
			}
			if again, _ := site.Resolve(base, string(got)); got != "" && again != got {
				t.Fatalf("%q has a second spelling, %q", got, again)
			}
		}
	})
}
