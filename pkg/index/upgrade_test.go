package index_test

import (
	"os"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/index/indextest"
)

// The file holds each key and value of an index that release 0.1.0 wrote: 600 pages, 20 of them replaced. Do not change it.
func TestFormatOneIsReadAndThenRewritten(t *testing.T) {
	s := indextest.New(t, index.Options{})
	pairs, err := os.ReadFile("testdata/format-1.pairs")
	s.Must(err)
	for d := codec.NewDecoder(pairs); d.Len() > 0; {
		s.Must(s.DB.Set(d.Bytes(), d.Bytes(), pebble.NoSync))
	}
	old, err := index.OpenReader(s.DB)
	s.Must(err)
	model := map[index.PageID]index.Document{}
	for id := range index.PageID(600) {
		model[id*5], err = old.Document(id * 5)
		s.Must(err)
	}
	agree(t, s, old, model)
	if s.Reopen(); !s.Changed() {
		t.Fatal("a writer sees nothing to rewrite")
	}
	agree(t, s, s.Publish(), model)
	if s.Reopen(); s.Changed() {
		t.Error("a segment of format 1 is left")
	}
}
