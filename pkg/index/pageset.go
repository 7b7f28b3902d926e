package index

import "math/bits"

// PageSet has a bit for each page of a window.
type PageSet [Window / 64]uint64

// Has reports whether the page at offset i is a member.
func (b *PageSet) Has(i int) bool { return b[uint(i)%Window/64]&(1<<(uint(i)%64)) != 0 }

// Add makes it one.
func (b *PageSet) Add(i int) { b[uint(i)%Window/64] |= 1 << (uint(i) % 64) }

// Remove makes it none.
func (b *PageSet) Remove(i int) { b[uint(i)%Window/64] &^= 1 << (uint(i) % 64) }

// Empty reports whether there is no member.
func (b *PageSet) Empty() bool { return *b == PageSet{} }

// Count is the number of members.
func (b *PageSet) Count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// And keeps the members that other has too.
func (b *PageSet) And(other *PageSet) {
	for i := range b {
		b[i] &= other[i]
	}
}

// Or adds other's members.
func (b *PageSet) Or(other *PageSet) {
	for i := range b {
		b[i] |= other[i]
	}
}

// AndNot removes them.
func (b *PageSet) AndNot(other *PageSet) {
	for i := range b {
		b[i] &^= other[i]
	}
}

// Next is the first member from i on, or Window.
func (b *PageSet) Next(i int) int {
	for at := uint(i); at < Window; at = at&^63 + 64 {
		if rest := b[at/64] >> (at % 64); rest != 0 {
			return int(at) + bits.TrailingZeros64(rest)
		}
	}
	return Window
}

// Used has a bit for each word that has members. Going by that spares a sparse set most wrong guesses at branches.
func (b *PageSet) Used() (used uint32) {
	for at := len(b) - 1; at >= 0; at-- {
		used = used<<1 | uint32((b[at]|-b[at])>>63)
	}
	return used
}

// All visits the members in order; the visitor may remove them.
func (b *PageSet) All(yield func(int) bool) {
	for used := b.Used(); used != 0; used &= used - 1 {
		at := bits.TrailingZeros32(used) % len(b)
		for word := b[at]; word != 0; word &= word - 1 {
			if !yield(at*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// from gives the 64 bits from offset i on, which may lie before the window.
func (b *PageSet) from(i int) uint64 {
	if i < 0 {
		return b[0] << uint(-i)
	}
	at, shift := uint(i)%Window/64, uint(i)%64
	if at+1 == uint(len(b)) {
		return b[at] >> shift
	}
	return b[at]>>shift | b[at+1]<<1<<(63-shift)
}
