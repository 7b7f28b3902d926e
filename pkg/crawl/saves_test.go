package crawl

import (
	"bytes"
	"fmt"
	"testing"

	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func TestSavesStayLinear(t *testing.T) {
	t.Parallel()
	r, stamp := newRig(t), spool.Stamp{Site: 1, Crawl: 1}
	s := saves{spool: r.spool, stamp: stamp}
	var journal []byte
	written := 0
	for part := range uint32(40) {
		journal = append(journal, bytes.Repeat([]byte{byte(part)}, leastWeight)...)
		must(t, s.write(t.Context(), save{saveHeader{After: part}, journal}))
		if written += leastWeight; s.last == 0 {
			written += len(journal) - leastWeight
		}
		if part%7 == 0 {
			s = saves{spool: r.spool, stamp: stamp}
			if got, err := s.load(t.Context()); err != nil || got.After != part || !bytes.Equal(got.journal, journal) {
				t.Fatalf("after part %d, loaded part %d with %d of %d bytes: %v", part, got.After, len(got.journal), len(journal), err)
			}
		}
	}
	if written > 3*len(journal) {
		t.Errorf("wrote %d bytes for a journal of %d", written, len(journal))
	}
	must(t, Forget(t.Context(), r.spool, stamp))
	if left, _ := r.spool.List(t.Context(), spool.Frontier); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func FuzzJournal(f *testing.F) {
	seed := newFrontier()
	for i := range 3 {
		seed.note(byte(eventRequested+i), seed.add(site.URL(fmt.Sprintf("http://a.test/%d/x?a=b", i)), uint32(i)))
	}
	f.Add(seed.journal)
	f.Fuzz(func(t *testing.T, journal []byte) {
		frontier := newFrontier()
		if frontier.replay(journal) != nil {
			return
		}
		frontier.review(jobFor("http://a.test/").Scope.Placer(), new(traps))
		left := frontier.pending
		for _, ok := frontier.next(); ok; _, ok = frontier.next() {
			left--
		}
		if left != 0 {
			t.Errorf("%d pending URLs are not in the queue", left)
		}
	})
}
