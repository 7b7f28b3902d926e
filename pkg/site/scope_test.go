package site_test

import (
	"strings"
	"testing"

	"webindex/pkg/site"
)

func newSite(t *testing.T, id site.ID, root site.URL, overrides site.Overrides) site.Site {
	settings, err := site.DefaultSettings().With(overrides)
	if err != nil {
		t.Fatal(err)
	}
	return site.Site{ID: id, Root: root, Start: root, Settings: settings}
}

func TestPlace(t *testing.T) {
	outer := newSite(t, 1, "https://www.a.test/d/", site.Overrides{"subdomains": {"yes"}, "exclude": {"/d/private/", "drafts", "*.zip$", "*?sort=", "http://a.test/d/é", "www.A.test/d/old/"}})
	inner := newSite(t, 2, "https://a.test/d/inner/", nil)
	directory := site.NewDirectory([]site.Bounds{outer.Bounds(), inner.Bounds(), newSite(t, 3, "http://own.a.test/", nil).Bounds()})
	placer := site.NewScope(outer, directory, []site.Block{{URL: "http://a.test/d/bad/", Prefix: true}, {URL: "http://gone.a.test/", Prefix: true}}).Placer()
	for u, want := range map[site.URL]site.Placement{
		"http://a.test/d/x": site.Inside, "https://www.a.test/d": site.Inside, "http://sub.a.test/d/": site.Inside, "http://a.test/d/a.zip.html": site.Inside,
		"http://a.test/d2/": site.Outside, "http://a.test:81/d/": site.Outside, "http://nota.test/d/": site.Outside,
		"http://a.test/d/inner/x": site.Outside, "http://own.a.test/d/": site.Outside,
		"http://a.test/d/private/x": site.Excluded, "http://a.test/d/private": site.Excluded, "http://a.test/d/drafts.html": site.Excluded,
		"http://a.test/d/a.zip": site.Excluded, "http://a.test/d/l?sort=up": site.Excluded, "http://a.test/d/%C3%A9": site.Excluded,
		"http://a.test/d/old/x": site.Excluded, "http://sub.a.test/d/old/x": site.Inside,
		"https://www.a.test/d/bad/x": site.Blocked, "https://gone.a.test/d/": site.Blocked,
	} {
		if _, got, _ := placer.Place(u); got != want {
			t.Errorf("%s is placed %d, want %d", u, got, want)
		}
	}
	if spelled, _, _ := placer.Place("http://a.test/d/x?y"); spelled != "https://www.a.test/d/x?y" {
		t.Errorf("a twin's link is spelled %s", spelled)
	}
	if owner, _, _ := directory.Owner("http://www.a.test/d/inner/x"); owner.ID != inner.ID {
		t.Errorf("the owner is site %d, not the most specific", owner.ID)
	}
}

func TestStartFolders(t *testing.T) {
	members := newSite(t, 1, "http://a.test/", nil)
	members.Starts = []site.URL{"http://a.test/~id", "http://a.test/~bo/me.html"}
	placer := site.Scope{Site: members}.Placer()
	for u, want := range map[site.URL]site.Placement{
		"http://a.test/~id": site.Inside, "http://a.test/~id/a/b": site.Inside, "http://a.test/~bo/x": site.Inside,
		"http://a.test/~id2/": site.Excluded, "http://a.test/": site.Excluded,
	} {
		if _, got, _ := placer.Place(u); got != want {
			t.Errorf("%s is placed %d, want %d", u, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	settings := newSite(t, 1, "http://a.test/", site.Overrides{"delay": {"0"}, "every": {"1.5 D"}, "max-size": {"1.5mb"}}).Settings
	if got := settings.Delay.String() + " " + settings.Every.String() + " " + settings.MaxSize.String(); got != "0s 36h 1536KB" {
		t.Errorf("got %s", got)
	}
	for _, option := range site.Options {
		if _, err := settings.With(site.Overrides{option.Name: option.Values(&settings)}); err != nil {
			t.Errorf("%s does not take its own value: %v", option.Name, err)
		}
	}
	for want, overrides := range map[string]site.Overrides{
		`did you mean "delay"`: {"dealy": {"1s"}}, "with a unit": {"delay": {"2"}}, "from 1 to 64": {"connections": {"0"}}, "not a CSS selector": {"exclude-selector": {"a["}},
	} {
		if _, err := settings.With(overrides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", overrides, err, want)
		}
	}
}
