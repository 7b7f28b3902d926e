package crawl

import (
	"container/heap"
	"math"
	"strings"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// number is a URL's place in the frontier: the job's known URLs come first, then those found, in order.
type number uint32

type mark uint8

const (
	taken     mark = 1 << iota // in a worker's hand, waiting for a second try, or done
	done                       // recorded
	requested                  // done by a request, which counts towards max-pages
	listed                     // by a sitemap
	kept                       // the catalog holds its text
	retried
)

type entry struct {
	url   site.URL
	past  *past // nil if nothing is known
	depth uint32
	marks mark
}

// past is what the last crawl learnt about a URL.
type past struct {
	validators page.Validators
	skipped    string
}

const tooFarPrefix = "more redirects in a row than max-redirects, "

func (e *entry) wasTooFar() bool {
	return e.past != nil && strings.HasPrefix(e.past.skipped, tooFarPrefix)
}

// The events of a frontier's journal.
const (
	eventFound = iota + 1
	eventRequested
	eventPassed
	eventListed
)

// frontier is every URL that a crawl has met, and which come next: the
// shallowest first, so that a site's real pages are done before its traps run deep.
type frontier struct {
	entries []entry
	numbers map[site.URL]number
	queue   byDepth
	pending int
	keeps   bool // some entry is kept
	folders map[site.URL]*tally
	sources map[number]number // of redirects, by their target
	// journal holds all events since the job began; saved bytes are never changed.
	journal []byte
}

// tally counts a start folder's URLs.
type tally struct{ found, requested int }

func newFrontier() *frontier {
	return &frontier{numbers: map[site.URL]number{}, folders: map[site.URL]*tally{}, sources: map[number]number{}}
}

func (f *frontier) append(e entry) number {
	n := number(len(f.entries))
	f.entries, f.numbers[e.url] = append(f.entries, e), n
	return n
}

func (f *frontier) addKnown(k spool.Known) {
	e := entry{url: k.URL, depth: uint32(k.Depth)}
	if k.Validators.ETag == restrictedTag {
		k.Validators = page.Validators{}
	}
	if k.Validators != (page.Validators{}) || k.Skipped != "" {
		e.past = &past{k.Validators, k.Skipped}
	}
	if k.Kept {
		e.marks, f.keeps = kept, true
	}
	f.append(e)
}

// respell moves all URLs to the address that the site has adopted. Their validators were the old address's.
func (f *frontier) respell(bounds site.Bounds) {
	clear(f.numbers)
	for n := range f.entries {
		e := &f.entries[n]
		e.url, _ = bounds.Spell(e.url)
		e.past, f.numbers[e.url] = nil, number(n)
	}
}

// review makes the queue and the counts from the entries.
func (f *frontier) review(placer *site.Placer, t *traps) {
	f.queue, f.pending, *t = f.queue[:0], 0, traps{}
	clear(f.folders)
	for n := range f.entries {
		e := &f.entries[n]
		count := f.tally(placer, e.url)
		count.found++
		if e.marks&requested != 0 {
			count.requested++
		}
		if e.marks&(kept|requested) != 0 {
			t.admit(e.url, e.depth)
		}
		if e.marks&done == 0 {
			f.pending++
			f.queue = append(f.queue, e.place(number(n)))
		}
	}
	heap.Init(&f.queue)
}

func (f *frontier) tally(placer *site.Placer, u site.URL) *tally {
	folder, _ := placer.StartFolder(u)
	count := f.folders[folder]
	if count == nil {
		count = new(tally)
		f.folders[folder] = count
	}
	return count
}

// find gives a URL's number, if it has one, and notes a shorter way to it.
func (f *frontier) find(u site.URL, depth uint32) (number, bool) {
	n, ok := f.numbers[u]
	if ok && depth < f.entries[n].depth {
		f.entries[n].depth = depth
		heap.Push(&f.queue, f.entries[n].place(n))
	}
	return n, ok
}

// add queues a URL that find did not know.
func (f *frontier) add(u site.URL, depth uint32) number {
	n := f.append(entry{url: u, depth: depth})
	f.pending++
	heap.Push(&f.queue, f.entries[n].place(n))
	f.journal = codec.AppendString(codec.AppendUint(append(f.journal, eventFound), depth), u)
	return n
}

// take reports whether the URL was still to be had.
func (f *frontier) take(n number) bool {
	free := f.entries[n].marks&taken == 0
	f.entries[n].marks |= taken
	return free
}

func (f *frontier) next() (number, bool) {
	for len(f.queue) > 0 {
		if n := number(heap.Pop(&f.queue).(uint64)); f.take(n) {
			return n, true
		}
	}
	return 0, false
}

// hops counts the redirects that led to a URL, up to most.
func (f *frontier) hops(n number, most int) (hops int) {
	for from, ok := f.sources[n]; ok && hops < most; from, ok = f.sources[from] {
		hops++
	}
	return hops
}

var eventMarks = [...]mark{eventRequested: taken | done | requested, eventPassed: taken | done, eventListed: listed}

func (f *frontier) note(event byte, n number) {
	before := f.entries[n].marks
	if f.apply(event, n); f.entries[n].marks != before {
		f.journal = codec.AppendUint(append(f.journal, event), n)
	}
}

func (f *frontier) apply(event byte, n number) {
	e := &f.entries[n]
	if eventMarks[event]&done != 0 && e.marks&done == 0 {
		f.pending--
		e.past = nil
	}
	e.marks |= eventMarks[event]
}

// replay applies a saved journal to the job's known URLs; call review afterwards.
func (f *frontier) replay(journal []byte) error {
	d := codec.NewDecoder(journal)
	for d.Len() > 0 {
		switch event := d.UpTo(eventListed); event {
		case 0:
			d.Fail()
		case eventFound:
			f.append(entry{depth: uint32(d.UpTo(math.MaxInt32)), url: site.URL(d.Text())})
		default:
			if n := d.UpTo(len(f.entries) - 1); d.Err() == nil {
				f.apply(byte(event), number(n))
			}
		}
	}
	f.journal = journal
	return d.Err()
}

func (f *frontier) listedURLs() (urls []site.URL) {
	for _, e := range f.entries {
		if e.marks&listed != 0 {
			urls = append(urls, e.url)
		}
	}
	return urls
}

// byDepth is a heap of places: a depth above a number.
type byDepth []uint64

// place puts a URL that lay past max-redirects last. The links of its chain are
// all known, and are visited in any order; only then does its length show.
func (e *entry) place(n number) uint64 {
	if e.wasTooFar() {
		return math.MaxUint32<<32 | uint64(n)
	}
	return uint64(e.depth)<<32 | uint64(n)
}

func (q byDepth) Len() int           { return len(q) }
func (q byDepth) Less(i, j int) bool { return q[i] < q[j] }
func (q byDepth) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *byDepth) Push(p any)        { *q = append(*q, p.(uint64)) }

func (q *byDepth) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
