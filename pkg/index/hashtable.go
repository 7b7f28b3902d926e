package index

import "hash/maphash"

// hashTable holds two numbers for each pair of a string and a tag. It keeps only a
// 64-bit hash of the pair, so a look-up touches one slot and nothing else. The seed
// is secret, and two of a segment's strings share a hash about once in a billion segments.
type hashTable struct {
	slots  []slot
	used   int
	warmed uint32 // keeps the compiler from dropping warm's reads
}

type slot struct {
	hash     uint64 // 0 in an empty slot
	id, note uint32
}

const firstSlots = 1 << 10

var hashSeed = maphash.MakeSeed()

func (t *hashTable) reset() {
	if t.used = 0; t.slots == nil {
		t.slots = make([]slot, firstSlots)
	}
	clear(t.slots)
}

func hashOf(text string, tag byte) uint64 {
	return max(maphash.String(hashSeed, text)+uint64(tag)*0x9E3779B97F4A7C15, 1)
}

func hashOfTerm(term []byte) uint64 { return max(maphash.Bytes(hashSeed, term), 1) }

// warm reads the spans' slots, so that the processor waits for all of them at once and not for each in turn.
func (t *hashTable) warm(spans []hashedSpan) {
	mask, sum := uint64(len(t.slots)-1), uint32(0)
	for i := range spans {
		sum += t.slots[spans[i].hash&mask].id
	}
	t.warmed = sum
}

// find gives a hash's slot, which is good until the next call. The caller fills one that was added.
func (t *hashTable) find(hash uint64) (_ *slot, added bool) {
	s := t.probe(hash)
	if s.hash != 0 {
		return s, false
	}
	if t.used++; 3*t.used > 2*len(t.slots) {
		t.grow()
		s = t.probe(hash)
	}
	s.hash = hash
	return s, true
}

// probe gives the slot that has the hash, or the empty one that would.
func (t *hashTable) probe(hash uint64) *slot {
	for at := hash; ; at++ {
		if s := &t.slots[at&uint64(len(t.slots)-1)]; s.hash == hash || s.hash == 0 {
			return s
		}
	}
}

func (t *hashTable) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.hash != 0 {
			*t.probe(s.hash) = s
		}
	}
}
