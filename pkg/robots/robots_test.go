package robots

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"webindex/pkg/session"
	"webindex/pkg/site"
)

func TestStandardCases(t *testing.T) {
	data, err := os.ReadFile(session.Data(t, "robotstxt/cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	setAside := []int{2, 3, 111, 113, 114} // by the cases' SOURCE.txt
	ran := 0
	for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
		var c struct {
			Robots, Agent, URL, Kind string
			Exact                    []byte `json:"robots_b64"`
			Allowed                  bool
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if c.Kind != "standard" || slices.Contains(setAside, i+1) {
			continue
		}
		if c.Exact == nil {
			c.Exact = []byte(c.Robots)
		}
		u, err := site.Parse(c.URL)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := Parse(c.Exact, c.Agent).Allows(u.Target()); got != c.Allowed {
			t.Errorf("line %d: %s is allowed: %v, want %v\n%s", i+1, c.URL, got, c.Allowed, c.Exact)
		}
		ran++
	}
	if ran != 119 {
		t.Errorf("ran %d cases, want 119", ran)
	}
}

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct {
		file, target string
		allowed      bool
	}{
		{all + "Disallow:", "/a", true},
		{all + "Disallow: drafts.html", "/drafts.html", false},
		{all + "Disallow: drafts.html", "/old/drafts.html", true},
		{all + "Disallow: *.pdf$", "/a/b.pdf", false},
		{all + "Disallow: *.pdf$", "/a/b.pdf?x", true},
		{all + "  Disallow : /a# why", "/a", false},
		{all + "Disallow: /\nAllow: /$", "/private/", false},
		{all + "Disallow: /\nAllow: /$", "/", true},
		{all + "Disallow: /a\nAllow: /a", "/a", true},
		{all + "Disallow: /a/b/c\nAllow: /a/*", "/a/b/c", false},
		{all + "Disallow: /my files/", "/my%20files/a", false},
		{all + "Disallow: /%7ejo/é", "/~jo/%C3%A9", false},
		{all + "Disallow: /a%2A", "/a*", false},
		{all + "Disallow: /a$b", "/a$b", false},
		{all + "Disallow: /wiki/Special:Search", "/wiki/Special:Search", false},
		{all + "Disallow: /\n\nUser-agent: WebIndex/1.0\nDisallow:", "/a", true},
		{all + "Disallow: /\n\nUser-agent: web\nDisallow:", "/a", false},
		{"Disallow: /b\nKeep out, please\n" + all + "Crawl-delay: soon\nDisallow: /a", "/a", false},
		{all + strings.Repeat("#\n", MaxSize/2-20) + "Disallow: /a\n", "/a", false},
		{all + "Disallow: /\n" + strings.Repeat("#", MaxSize-36) + "\nAllow: /public\n", "/private", false},
	} {
		if got, _ := Parse([]byte(c.file), "webindex").Allows(c.target); got != c.allowed {
			t.Errorf("%.80q: %s is allowed: %v, want %v", c.file, c.target, got, c.allowed)
		}
	}
}

func TestDelaySitemapsAndReason(t *testing.T) {
	rules := Parse([]byte("User-agent: other\r\nCrawl-delay: 9\r\nUser-agent: webindex\r\nCrawl-delay: 0.25\r\nDisallow: /a\r\nSitemap: http://a.test/s.xml"), "webindex")
	_, line := rules.Allows("/a")
	if rules.Delay != 250*time.Millisecond || !slices.Equal(rules.Sitemaps, []string{"http://a.test/s.xml"}) || line != "robots.txt line 5: Disallow: /a" {
		t.Errorf("got %v, %v, %q", rules.Delay, rules.Sitemaps, line)
	}
}

// FuzzParse checks the rules against site.Pattern, which has the same wildcards.
func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nCrawl-delay: 1e99\nDisallow: /a*b$\nAllow: /%zz*", "/a/b")
	f.Fuzz(func(t *testing.T, file, target string) {
		rules := Parse([]byte(file), "webindex")
		if rules.Delay < 0 || rules.Delay > MaxDelay {
			t.Errorf("delay %v", rules.Delay)
		}
		target = escape("/"+target, "*$")
		for _, r := range rules.rules {
			if r.pattern == target+"/" { // a Pattern for a folder covers its name too
				continue
			}
			if got, want := r.matches(target), site.Pattern(r.pattern).Matches(site.URL("http://a.test"+target), "http://a.test/"); got != want {
				t.Errorf("%q matches %q: %v, want %v", r.pattern, target, got, want)
			}
		}
	})
}
