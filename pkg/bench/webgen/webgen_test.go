package webgen

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"webindex/pkg/bench/measure"
)

func serve(t *testing.T, shape Shape) *Web {
	t.Helper()
	port, err := measure.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	web := New(shape, port)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	if err := web.Serve(ctx, &http.Server{Handler: web}); err != nil {
		t.Fatal(err)
	}
	return web
}

func client(t *testing.T) func(url string) string {
	c := http.Client{Transport: &http.Transport{}}
	return func(url string) string {
		t.Helper()
		response, err := c.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v", url, response.Status, err)
		}
		return string(page)
	}
}

func TestLinksReachEveryPageOfASite(t *testing.T) {
	web := serve(t, Shape{Pages: 90_000, Sites: 300})
	get, root := client(t), web.Root(299)
	queue, seen := []string{""}, map[string]bool{"": true}
	links := regexp.MustCompile(`href="/([^"]*)"`)
	for i := 0; i < len(queue); i++ {
		for _, link := range links.FindAllStringSubmatch(get(root+queue[i]), -1) {
			if !seen[link[1]] {
				queue, seen[link[1]] = append(queue, link[1]), true
			}
		}
	}
	if len(queue) != 300 {
		t.Errorf("reached %d pages, want 300", len(queue))
	}
	before := get(web.URL(7))
	if get(web.URL(7)) != before {
		t.Error("a page changed by itself")
	}
	if word := web.Edit(7); strings.Contains(before, word) || !strings.Contains(get(web.URL(7)), word) {
		t.Errorf("%s does not mark the edit", word)
	}
}

func TestTextIsLikeProse(t *testing.T) {
	var text strings.Builder
	if err := WriteText(&text, 2000); err != nil {
		t.Fatal(err)
	}
	words, counts := strings.Fields(text.String()), map[string]int{}
	for _, w := range words {
		counts[w]++
	}
	length, the := len(words)/2000, float64(counts["the"])/float64(len(words))
	if length < 400 || length > 500 || the < 0.04 || the > 0.08 || len(counts) < 40_000 || len(counts) > 100_000 {
		t.Errorf("%d words a page, %d distinct, and %.3f of them are the commonest", length, len(counts), the)
	}
}

func TestMisspellChangesOneLongWord(t *testing.T) {
	queries := slices.Repeat([]string{"on pg_class TABLE 15"}, 300)
	for _, query := range Misspell(queries) {
		words := strings.Fields(query)
		if len(words) != 4 || words[0] != "on" || words[3] != "15" || (words[1] == "pg_class") == (words[2] == "TABLE") {
			t.Fatalf("got %q", query)
		}
	}
}
