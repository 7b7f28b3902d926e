package faults

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"webindex/pkg/page"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func soak(t *testing.T) {
	t.Helper()
	if os.Getenv("WEBINDEX_SOAK") == "" {
		t.Skip("long; run it with make soak")
	}
}

// generate writes a site of pages that link in a tree, and each to a host outside.
func generate(pages, words int) map[string][]byte {
	random, files := rand.New(rand.NewPCG(1, 2)), map[string][]byte{}
	for n := range pages {
		var b bytes.Buffer
		fmt.Fprintf(&b, "<title>Page %d</title><body><h1>Chapter %[1]d</h1><p>", n)
		for range words {
			fmt.Fprintf(&b, "w%d ", random.IntN(1+random.IntN(5000)))
		}
		for child := 3*n + 1; child <= 3*n+3 && child < pages; child++ {
			fmt.Fprintf(&b, `<a href="p%d.html">part %[1]d</a> `, child)
		}
		fmt.Fprintf(&b, `<a href="http://outside%d.test/">elsewhere</a></body>`, n%3)
		files[fmt.Sprintf("/p%d.html", n)] = b.Bytes()
	}
	files["/index.html"] = files["/p0.html"]
	delete(files, "/p0.html")
	return files
}

func readFolder(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files["/"+name], err = fs.ReadFile(os.DirFS(dir), name)
		}
		return err
	}))
	return files
}

// The words that a website adds to its pages.
const (
	steadyWord = "quokka" // on pages that never change
	evenWord   = "numbat" // on the others, in even editions
	oddWord    = "wombat"
)

// website serves files in editions. From one to the next, a third of the pages
// change a word, and the start page trades a link to one extra page for another.
type website struct {
	*httptest.Server
	files   map[string][]byte
	edition atomic.Int32
	// before, if set, is called ahead of each answer.
	before atomic.Pointer[func(*http.Request)]

	mu       sync.Mutex
	requests map[string]int // of pages that exist
}

func serve(t *testing.T, files map[string][]byte) *website {
	w := &website{files: files, requests: map[string]int{}}
	w.Server = httptest.NewServer(w)
	t.Cleanup(w.Close)
	return w
}

func (w *website) root() string { return w.URL + "/" }

func (w *website) body(name string) []byte {
	edition := w.edition.Load() % 2
	extra := fmt.Sprintf("extra%d.html", edition)
	body, added := w.files[name], "<p>"+[]string{evenWord, oddWord}[edition]
	switch {
	case name == "/"+extra:
		return fmt.Appendf(nil, "<title>Extra</title>Only in edition %d.", edition)
	case body == nil || path.Ext(name) != ".html":
		return body
	case name == "/index.html":
		added += fmt.Sprintf(` <a href="%s">extra</a>`, extra)
	case crc32.ChecksumIEEE([]byte(name))%3 != 0:
		added = "<p>" + steadyWord
	}
	return bytes.Replace(body, []byte("</body>"), []byte(added+"</body>"), 1)
}

func (w *website) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	if before := w.before.Load(); before != nil {
		(*before)(r)
	}
	name := r.URL.Path
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	body := w.body(name)
	if body == nil {
		http.NotFound(response, r)
		return
	}
	w.mu.Lock()
	w.requests[r.URL.Path]++
	w.mu.Unlock()
	response.Header().Set("ETag", `"`+page.HashOf(body).String()+`"`)
	http.ServeContent(response, r, name, time.Time{}, bytes.NewReader(body))
}

// repeats counts the requests for pages that had been requested before, and starts counting afresh.
func (w *website) repeats() (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, count := range w.requests {
		n += count - 1
	}
	clear(w.requests)
	return n
}

// onRequest has act called at the nth request from now.
func (w *website) onRequest(n int32, act func()) {
	var count atomic.Int32
	w.before.Store(new(func(*http.Request) {
		if count.Add(1) == n {
			act()
		}
	}))
}
