package peer

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
)

const (
	fanOut = 16
	// leafDepth is the depth at which a span is one key.
	leafDepth   = 16
	spansAtOnce = 4096
)

// item is a page or an offer: a hash of its name, and one of its content.
type item struct{ key, sum uint64 }

// set is items in the order of their keys. Two servers find where theirs differ
// at a cost that grows with the differences, and hardly with the sets.
type set []item

func newSet[T any](byKey map[uint64]T, sum func(T) uint64) set {
	s := make(set, 0, len(byKey))
	for key, value := range byKey {
		s = append(s, item{key, sum(value)})
	}
	slices.SortFunc(s, func(a, b item) int { return cmp.Compare(a.key, b.key) })
	return s
}

func shortHash(data []byte) uint64 {
	sum := sha256.Sum256(data)
	return binary.BigEndian.Uint64(sum[:])
}

// withheldBit is set in the sum of a withheld page.
const withheldBit = 1

func sumOf(line catalog.Line) uint64 {
	sum := binary.BigEndian.Uint64(line.Hash[:]) &^ withheldBit
	if line.Withheld {
		sum |= withheldBit
	}
	return sum
}

// pageSet gives a manifest as a set, and the address of each key.
func pageSet(m catalog.Manifest) (set, map[uint64]catalog.Address) {
	addresses := make(map[uint64]catalog.Address, len(m))
	for a := range m {
		addresses[shortHash([]byte(a))] = a
	}
	return newSet(addresses, func(a catalog.Address) uint64 { return sumOf(m[a]) }), addresses
}

// span is the keys whose first depth hexadecimal digits are prefix.
type span struct {
	depth  int
	prefix uint64
}

func (s span) place(key uint64) int { return cmp.Compare(key>>(64-4*s.depth), s.prefix) }
func (s span) child(i int) span     { return span{s.depth + 1, s.prefix*fanOut + uint64(i)} }

func (s set) within(sp span) set {
	s = s[sort.Search(len(s), func(i int) bool { return sp.place(s[i].key) >= 0 }):]
	return s[:sort.Search(len(s), func(i int) bool { return sp.place(s[i].key) > 0 })]
}

func (s set) append(b []byte) []byte {
	for _, it := range s {
		b = appendKey(appendKey(b, it.key), it.sum)
	}
	return b
}

func (s set) sum() uint64 { return xxh3.Hash(s.append(make([]byte, 0, 16*len(s)))) }

// describe answers a request's spans: with the items of a small one, else with the sums of its sixteenths.
func (s set) describe(b []byte, spans *codec.Decoder) []byte {
	for n, covered := 0, 0; spans.Len() > 0; n++ {
		sp := span{spans.UpTo(leafDepth), spans.Uint()}
		items := s.within(sp)
		// Honest spans do not overlap, so a request costs at most one pass over the set.
		if covered += len(items); n == spansAtOnce || covered > len(s) {
			spans.Fail()
		} else if len(items) <= fanOut {
			b = items.append(codec.AppendUint(b, len(items)))
		} else {
			b = codec.AppendUint(b, fanOut+1)
			for i := range fanOut {
				b = appendKey(b, items.within(sp.child(i)).sum())
			}
		}
	}
	return b
}

// difference is what another server has that is new or changed, and the keys that it lacks.
type difference struct {
	changed []item
	gone    []uint64
}

// compare finds how another server's set differs from s; that set may hold up to limit items.
func (s set) compare(limit int, ask func(spans []byte) (*codec.Decoder, error)) (diff difference, err error) {
	for queue, asked := []span{{}}, 0; len(queue) > 0; {
		spans := queue[:min(len(queue), spansAtOnce)]
		var request []byte
		for _, sp := range spans {
			request = codec.AppendUint(codec.AppendUint(request, sp.depth), sp.prefix)
		}
		d, err := ask(request)
		if err != nil {
			return diff, err
		}
		queue, asked = queue[len(spans):], asked+len(spans)
		for _, sp := range spans {
			ours, n := s.within(sp), d.UpTo(fanOut+1)
			if n <= fanOut {
				diff.add(sp, ours, n, d)
				continue
			}
			if sp.depth == leafDepth {
				d.Fail()
			}
			for i := range fanOut {
				if readKey(d) != ours.within(sp.child(i)).sum() {
					queue = append(queue, sp.child(i))
				}
			}
		}
		if err := finish(d); err != nil {
			return diff, err
		}
		if len(diff.changed) > limit || asked+len(queue) > limit+len(s) {
			return diff, violation("it lists more than the limit of %d", limit)
		}
	}
	return diff, nil
}

// add compares a span's items with the n that the other server lists.
func (diff *difference) add(sp span, ours set, n int, d *codec.Decoder) {
	for last, i := uint64(0), 0; i < n; i++ {
		theirs := item{readKey(d), readKey(d)}
		if sp.place(theirs.key) != 0 || i > 0 && theirs.key <= last {
			d.Fail()
		}
		for last = theirs.key; len(ours) > 0 && ours[0].key < last; ours = ours[1:] {
			diff.gone = append(diff.gone, ours[0].key)
		}
		if len(ours) == 0 || ours[0] != theirs {
			diff.changed = append(diff.changed, theirs)
		}
		if len(ours) > 0 && ours[0].key == last {
			ours = ours[1:]
		}
	}
	for _, it := range ours {
		diff.gone = append(diff.gone, it.key)
	}
}
