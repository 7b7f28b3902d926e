package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"webindex/pkg/page"
	"webindex/pkg/session"
)

// The answers to made-up URLs pass through every stage, so only the whole pipeline shows that they arrive.
func TestSoft404sAreDropped(t *testing.T) {
	const start = `<p>The walrus. <a href=/tusks>Tusks</a> <a href=/dead>Gone</a>`
	for name, notFound := range map[string]func(path string) string{
		"a notice":       func(path string) string { return "<p>Sorry, there is no " + path },
		"a refresh":      func(string) string { return `<meta http-equiv=refresh content="0;url=/">` },
		"the start page": func(string) string { return start },
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, found := map[string]string{"/": start, "/tusks": "<p>They are long."}[r.URL.Path]
				if !found {
					body = notFound(r.URL.Path)
				}
				w.Header().Set("Content-Type", "text/html")
				fmt.Fprint(w, body)
			}))
			defer server.Close()
			home := t.TempDir()
			run := func(program string, args ...string) []byte {
				out, err := exec.Command(filepath.Join(session.Programs(t), program), append(args, "--home", home)...).CombinedOutput()
				if err != nil {
					t.Fatalf("%s: %v: %s", program, err, out)
				}
				return out
			}
			run("hostmanage", "add", server.URL, "--delay", "0")
			run("arcontrol")
			var pages []struct {
				URL   string
				State page.State
			}
			if err := json.Unmarshal(run("hostmanage", "pages", server.URL, "--json"), &pages); err != nil {
				t.Fatal(err)
			}
			got := map[string]page.State{}
			for _, p := range pages {
				got[strings.TrimPrefix(p.URL, server.URL)] = p.State
			}
			if want := (map[string]page.State{"/": page.StateIndexed, "/tusks": page.StateIndexed, "/dead": page.StateNotFound}); !maps.Equal(got, want) {
				t.Errorf("the states are %v, want %v", got, want)
			}
		})
	}
}
