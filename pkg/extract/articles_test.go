package extract

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"webindex/pkg/session"
)

type article struct {
	ID   string
	Body string `json:"articleBody"`
	HTML []byte
}

func articles(t testing.TB) (all []article) {
	dir := session.Data(t, "articles")
	data, err := os.ReadFile(filepath.Join(dir, "ground-truth.json"))
	must(t, err)
	var truth map[string]article
	must(t, json.Unmarshal(data, &truth))
	files, err := filepath.Glob(filepath.Join(dir, "html", "*.html.gz"))
	must(t, err)
	for _, name := range files {
		file, err := os.Open(name)
		must(t, err)
		unpacked, err := gzip.NewReader(file)
		must(t, err)
		id := strings.TrimSuffix(filepath.Base(name), ".html.gz")
		a := article{ID: id, Body: truth[id].Body}
		a.HTML, err = io.ReadAll(unpacked)
		must(t, err)
		must(t, file.Close())
		all = append(all, a)
	}
	return all
}

var articleWord = regexp.MustCompile(`[\p{L}\p{N}_]+`)

func shingles(text string) map[[4]string]int {
	words, counts := articleWord.FindAllString(text, -1), map[[4]string]int{}
	for i := 0; i+4 <= len(words); i++ {
		counts[[4]string(words[i:i+4])]++
	}
	return counts
}

// The metric is the benchmark's own; see its SOURCE.txt.
func TestArticlesAreKeptAndTheirFurnitureIsNot(t *testing.T) {
	var precision, recall, pages float64
	for _, a := range articles(t) {
		_, text := readBody(t, "text/html; charset=utf-8", strings.ReplaceAll(string(a.HTML), `content="noindex"`, "")) // as two of them say
		got, want := shingles(text.Body), shingles(a.Body)
		var both, found, wanted float64
		for shingle, n := range want {
			both, wanted = both+float64(min(n, got[shingle])), wanted+float64(n)
		}
		for _, n := range got {
			found += float64(n)
		}
		if both < wanted*0.97 || both < found/2 {
			t.Logf("%.8s: precision %.2f, recall %.2f", a.ID, both/found, both/wanted)
		}
		precision, recall, pages = precision+both/max(found, 1), recall+both/wanted, pages+1
	}
	precision, recall = precision/pages, recall/pages
	f1 := 2 * precision * recall / (precision + recall)
	t.Logf("%v pages: precision %.3f, recall %.4f, F1 %.3f", pages, precision, recall, f1)
	if !(recall >= 0.99 && f1 >= 0.80) {
		t.Error("want a recall of 0.99 and an F1 of 0.80")
	}
}
