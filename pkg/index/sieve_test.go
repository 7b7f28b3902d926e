package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/session"
)

// listOf writes postings as a merge would, into one pack. Each has its id as its first position, and then gaps of 1.
func listOf(postings []posting) List {
	heap := &heapWriter{}
	w := &segmentWriter{segment: &segment{}, heap: heap, dictionary: dictionaryWriter{heap: heap}}
	for _, p := range postings {
		w.begin()
		w.positions = append(append(w.positions, uint32(p.id)), slices.Repeat([]uint32{1}, int(p.count-1))...)
		w.end(p.id, int(p.count), p.marks)
	}
	w.closeList([]byte("a\x00\x00"))
	return List{segment: onePack(heap.pack), at: w.dictionary.lastAddress, Pages: len(postings)}
}

// drawPostings gives runs of ids of every density.
func drawPostings(random *rand.Rand) (postings []posting) {
	id, spread := PageID(random.IntN(3000)), 1
	for range 1 + random.IntN(1<<random.IntN(10)) {
		if random.IntN(40) == 0 {
			spread = 1 << random.IntN(10)
		}
		marks := Marks(random.Uint32()) & allMarks >> random.IntN(60)
		postings = append(postings, posting{id, 1 + random.Uint32N(40)>>random.IntN(12), marks})
		id += 1 + PageID(random.IntN(spread))
	}
	return postings
}

func TestASieveGivesWhatAPlainPassWould(t *testing.T) {
	session.Property(t, 400, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		postings := drawPostings(random)
		var probe Probe
		probe.Reset(listOf(postings))
		for range 20 {
			chosen := postings[random.IntN(len(postings))]
			sieve := Sieve{Base: (chosen.id/Window + PageID(random.IntN(4)/3)) * Window, Pages: new(PageSet), Least: random.Uint32N(12) * random.Uint32N(2)}
			for range 1 << random.IntN(14) {
				sieve.Pages.Add(random.IntN(Window))
			}
			sieve.Many = sieve.Pages.Count()
			var want []Hit
			beyond := End
			for at, p := range postings {
				if offset := p.id - sieve.Base; offset < Window && sieve.Pages.Has(int(offset)) && (p.marks.Counts() != 0 || p.count >= sieve.Least) {
					want = append(want, Hit{uint32(offset), uint32(at), p.count, p.marks})
				} else if p.id >= sieve.Base+Window {
					beyond = min(beyond, p.id)
				}
			}
			if got, next := probe.Gather(nil, &sieve, 0); !slices.Equal(got, want) || next > beyond || next < sieve.Base+Window {
				t.Fatalf("got %v and %d; want %v and at most %d", got, next, want, beyond)
			}
			at, found := probe.Find(chosen.id)
			if got := probe.Positions(nil, at); !found || len(got) != int(chosen.count) || got[len(got)-1] != uint32(chosen.id)+chosen.count-1 {
				t.Fatalf("the positions of %v are %v (%v)", chosen, got, probe.Err)
			}
		}
	})
}
