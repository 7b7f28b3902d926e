package index_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"webindex/pkg/index"
	"webindex/pkg/index/indextest"
)

func TestJoinedRunsHoldWhatWasPut(t *testing.T) {
	random, s := rand.New(rand.NewPCG(3, 3)), indextest.New(t, index.Options{SegmentWords: 20_000})
	model := map[index.PageID]index.Document{}
	put := func(id index.PageID) {
		model[id] = document(random, id, 3000)
		s.Must(s.Put(model[id]))
	}
	for id := range index.PageID(2000) {
		put(id)
		switch id {
		case 1200: // these pages' segments are unfinished
			s.Must(s.Delete(700))
			delete(model, 700)
			put(701)
		case 1900:
			for id := range index.PageID(600) {
				if text, err := s.Text(id + 1200); err != nil || !reflect.DeepEqual(text, model[id+1200].Text) {
					t.Fatal("wrong text of page", id+1200, err)
				}
			}
		}
	}
	agree(t, s, s.Publish(), model)

	for id := range index.PageID(900) {
		s.Must(s.Put(document(random, id, 3000)))
	}
	s.Must(s.Close())
	if left, err := s.Options.Disk.List(s.Options.Scratch); err != nil || len(left) > 0 {
		t.Errorf("a closed writer leaves %v, %v", left, err)
	}
	s.Reopen()
	agree(t, s, s.Publish(), model)
}
