package parse

import (
	"sync"

	"webindex/pkg/page"
)

// maxAhead bounds the bytes of a dump's pages that have been read and wait for a slower one before them.
const maxAhead = 8 << 20

// result is what was read of one capture.
type result struct {
	to     *output // nil if the reading failed
	record page.Record
	text   page.Text
	size   int // 0 until it is finished
}

func (r *result) measure() int {
	const perRecord, perItem = 512, 48
	size := perRecord + len(r.text.Body) + perItem*(len(r.text.Sections)+len(r.text.Marks))
	for _, link := range r.record.Links {
		size += perItem + len(link.URL) + len(link.Text)
	}
	return size
}

// sequence writes results in the order in which they were begun, whichever is finished first.
type sequence struct {
	mu      sync.Mutex
	written sync.Cond
	queue   []*result // the first stays while it is being written
	ahead   int       // the size of those that are finished
}

func newSequence() *sequence {
	s := new(sequence)
	s.written.L = &s.mu
	return s
}

// begin gives the next result, once there is room for it.
func (s *sequence) begin(to *output) *result {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.ahead > maxAhead {
		s.written.Wait()
	}
	r := &result{to: to}
	s.queue = append(s.queue, r)
	return r
}

// finish writes a result if it is the first, and then those behind it that were waiting.
func (s *sequence) finish(r *result) {
	size := r.measure()
	s.mu.Lock()
	defer s.mu.Unlock()
	r.size, s.ahead = size, s.ahead+size
	if s.queue[0] != r {
		return
	}
	for len(s.queue) > 0 && s.queue[0].size > 0 {
		first := s.queue[0]
		s.mu.Unlock()
		if first.to != nil {
			first.to.Add(&first.record, &first.text)
		}
		s.mu.Lock()
		s.queue[0], s.queue, s.ahead = nil, s.queue[1:], s.ahead-first.size
		s.written.Broadcast()
	}
}

// settle waits until all that was begun is written.
func (s *sequence) settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) > 0 {
		s.written.Wait()
	}
}
