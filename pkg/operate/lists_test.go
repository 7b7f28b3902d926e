package operate

import (
	"fmt"
	"strings"
	"testing"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

func TestReadHostList(t *testing.T) {
	for text, want := range map[string]string{
		"a.test\n\n# c\nHTTP://B.TEST/Docs/ # d":        "https://a.test/ http://b.test/Docs/",
		"URL,,\n\"https://a.test/x,y\",,\n,,\n<b.test>": "https://a.test/x,y https://b.test/",
		"http://intranet\nlocalhost":                    "http://intranet/ http://localhost/",
		"http://a.test/?to=x,http://b.test/":            "http://a.test/?to=x,http://b.test/",
		"a.test\nDepartments":                           "f line 2: \"Departments\" is not a web address",
		"http://a.test/x Physics":                       "f line 1: it holds more than a URL",
		"http://a.test/\tPhysics":                       "f line 1: it holds more than a URL",
		"http://a.test/,http://b.test/":                 "f line 1: it holds more than a URL",

		`{"sites": [{"url": "A.test/x", "settings": {"connections": 2, "private": true}}]}`: "https://a.test/x/",
		"{\"sites\": [\n{\"url\": \"a.test\"},\n{\"url\": \"b.test\", \"promotd\": true}]}": "f line 3: unknown field \"promotd\"",
		"{\"sites\": [\n{\"url\": \"a.test\", \"settings\": {\"dealy\": \"1s\"}}]}":         "f line 2: there is no site setting \"dealy\"",
		"{\"sites\": [\n{\"url\": \"a.test/x/\", \"starts\": [\"/y/\"]}]}":                  "f line 2: https://a.test/y/ is outside",
		"{\"sites\": [\n{\"url\": \"a.test\", \"promoted\": \"yes\"}]}":                     "f line 2: promoted cannot be a JSON string",
		"{\"sites\": [\n{\"url\": \"a.test\"}":                                              "f line 2: the file is cut short",
		"{\"sites\": []}\n{\"sites\": []}":                                                  "f line 2: more follows",
		"// ours\n```json\n{\"version\": 1.0, \"sites\": [{\"url\": \"a.test\"}]}\n```":     "https://a.test/",
		`{"version": 2}`: "f line 1: format version 2",
	} {
		list, err := readHostList("f", text)
		var starts []string
		for _, s := range list.sites {
			starts = append(starts, string(s.Start))
		}
		if got := strings.Join(starts, " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseStart(t *testing.T) {
	bounds := site.Bounds{Root: "https://uni.test/people/"}
	for entry, want := range map[string]site.URL{
		"~ann":                            "https://uni.test/people/~ann/",
		"~j.doe/":                         "https://uni.test/people/~j.doe/",
		"./j.doe/":                        "https://uni.test/people/j.doe/",
		"j.doe/":                          "",
		"/people/ann/cv.html":             "https://uni.test/people/ann/cv.html",
		`ann\cv.html`:                     "https://uni.test/people/ann/cv.html",
		"UNI.test/people/%7Eann/":         "https://uni.test/people/~ann/",
		"http://www.uni.test/people/ann/": "https://uni.test/people/ann/",
		"/~ann/":                          "",
		"../~ann/":                        "",
		"other.test/people/ann/":          "",
		"mailto:ann@uni.test":             "",
	} {
		if got, err := parseStart(bounds, entry); got != want {
			t.Errorf("%q: got %q, %v; want %q", entry, got, err, want)
		}
	}
}

func TestParseBlock(t *testing.T) {
	for typed, want := range map[string]string{
		"a.test":               "https://a.test/*",
		"a.test/x":             "https://a.test/x/*",
		"a.test/x*":            "https://a.test/x*",
		"http://a.test/x.html": "http://a.test/x.html",
		"a.test/x/?id=1":       "https://a.test/x/?id=1",
		"*.a.test":             "",
	} {
		if got, err := ParseBlock(typed, false); got.String() != want {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func newOperator(t *testing.T) Operator {
	t.Helper()
	h, err := home.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return Operator{h}
}

func TestManySitesSurviveExport(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "site%d.test/docs\n", i%1500)
	}
	from, to := newOperator(t), newOperator(t)
	if got, err := from.Import(t.Context(), "list", text.String(), nil); err != nil || got.Added != 1500 || got.Known != 0 {
		t.Fatalf("got %+v, %v", got, err)
	}
	exported, err := from.Export(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := to.Import(t.Context(), "export", string(exported), nil); err != nil || got.Added != 1500 || got.Known != 0 {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func FuzzHostList(f *testing.F) {
	f.Add("url\na.test # c\n\"http://b.test/~x\",")
	f.Add(`{"version":1,"sites":[{"url":"a.test/x/","starts":["~a"],"settings":{"exclude":["/a"],"delay":0}}],"blocks":[{"url":"a.test","reason":"r"}],"rejected":["b.test"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		bounds := site.Bounds{Root: "https://a.test/x/"}
		if starts, err := readStarts(bounds, "f", text); err == nil {
			for _, start := range starts {
				if !start.Under(bounds.Root) {
					t.Errorf("the start %q is outside the site", start)
				}
			}
		}
		list, err := readHostList("f", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f line ") {
				t.Errorf("the error names no line: %v", err)
			}
			return
		}
		for _, s := range list.sites {
			if !strings.HasPrefix(string(s.Start), "http") {
				t.Errorf("the start %q is no URL", s.Start)
			}
		}
	})
}
