package query

import (
	"math/bits"

	"webindex/pkg/index"
)

// bitmap is a set of the pages of one window.
type bitmap index.PageSet

var everything = func() (b bitmap) {
	for i := range b {
		b[i] = ^uint64(0)
	}
	return b
}()

func (b *bitmap) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }
func (b *bitmap) set(i int)      { b[i/64] |= 1 << (i % 64) }
func (b *bitmap) unset(i int)    { b[i/64] &^= 1 << (i % 64) }
func (b *bitmap) empty() bool    { return *b == bitmap{} }

func (b *bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

func (b *bitmap) and(other *bitmap) {
	for i := range b {
		b[i] &= other[i]
	}
}

func (b *bitmap) or(other *bitmap) {
	for i := range b {
		b[i] |= other[i]
	}
}

func (b *bitmap) andNot(other *bitmap) {
	for i := range b {
		b[i] &^= other[i]
	}
}

// next is the first member from i on, or index.Window.
func (b *bitmap) next(i int) int {
	for ; i < index.Window; i = i&^63 + 64 {
		if rest := b[i/64] >> (i % 64); rest != 0 {
			return i + bits.TrailingZeros64(rest)
		}
	}
	return index.Window
}

// all visits the members in order; the visitor may unset them.
func (b *bitmap) all(yield func(int) bool) {
	for at, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(at*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
