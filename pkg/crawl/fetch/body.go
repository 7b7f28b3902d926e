package fetch

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"
	"time"
)

const (
	// freeBody is the size up to which a body is read without asking the budget.
	freeBody = 64 << 10
	// bodyBudget is shared by all larger bodies in hand. One at a time may go
	// beyond it, so that they cannot all be waiting for each other.
	bodyBudget = 24 << 20
	// trustedLength is how far a Content-Length is believed before bytes bear it out.
	trustedLength = 512 << 10
	smallestBody  = 16 << 10
)

type budget struct {
	mu        sync.Mutex
	used      int
	overdrawn bool
	repaid    chan struct{} // made by the first to wait
}

// loan is one response's share of the budget.
type loan struct {
	budget    *budget
	size      int
	overdraws bool
}

// raise makes the loan cover a buffer of this size.
func (l *loan) raise(ctx context.Context, size int) error {
	for b := l.budget; size > freeBody; {
		b.mu.Lock()
		fits := b.used+size-l.size <= bodyBudget
		if !fits && !b.overdrawn {
			b.overdrawn, l.overdraws = true, true
		}
		if fits || l.overdraws {
			b.used, l.size = b.used+size-l.size, size
			b.mu.Unlock()
			break
		}
		if b.repaid == nil {
			b.repaid = make(chan struct{})
		}
		repaid := b.repaid
		b.mu.Unlock()
		select {
		case <-repaid:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (l *loan) repay(buffer []byte) {
	recycle(buffer)
	if l.size == 0 {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used, b.overdrawn = b.used-l.size, b.overdrawn && !l.overdraws
	l.size, l.overdraws = 0, false
	if b.repaid != nil {
		close(b.repaid)
		b.repaid = nil
	}
}

// buffers holds spare buffers by the logarithm of their size.
var buffers [31]sync.Pool

func newBuffer(size int) []byte {
	if spare, ok := buffers[bits.TrailingZeros(uint(size))].Get().(*[]byte); ok {
		return (*spare)[:0]
	}
	return make([]byte, 0, size)
}

func recycle(buffer []byte) {
	if cap(buffer) > 0 {
		buffers[bits.TrailingZeros(uint(cap(buffer)))].Put(&buffer)
	}
}

// read fills r.Body with at most limit bytes; expected is negative if the length is not known.
func (r *Response) read(ctx context.Context, body io.Reader, expected, limit int64, waited func(time.Duration)) error {
	grow := func(size int64) error {
		rounded, began := 1<<bits.Len(uint(max(min(size, limit), smallestBody)-1)), time.Now()
		if err := r.loan.raise(ctx, rounded); err != nil {
			return err
		}
		if wait := time.Since(began); wait > time.Millisecond {
			waited(wait)
		}
		larger := append(newBuffer(rounded), r.Body...)
		recycle(r.Body)
		r.Body = larger
		return nil
	}
	err := grow(min(expected, trustedLength))
	for err == nil {
		have := len(r.Body)
		if room := min(int64(cap(r.Body)), limit); int64(have) < room {
			var n int
			n, err = body.Read(r.Body[have:room])
			r.Body = r.Body[:have+n]
			continue
		}
		var next [1]byte
		if _, err = io.ReadFull(body, next[:]); err != nil {
			break
		}
		if int64(have) == limit {
			return ErrTooLarge
		}
		size := 4 * int64(have)
		if expected > int64(have) {
			size = min(size, expected)
		}
		if err = grow(size); err == nil {
			r.Body = append(r.Body, next[0])
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
