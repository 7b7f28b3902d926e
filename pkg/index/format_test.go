package index

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/codec"
	"webindex/pkg/session"
)

func TestPackedNumbersComeBackFromAnyIndex(t *testing.T) {
	session.Property(t, 300, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Uint32(), 1, 100).Draw(t, "numbers")
		from := rapid.IntRange(0, len(numbers)-1).Draw(t, "from")
		out := make([]uint32, len(numbers)-from)
		rest := unpack(append(appendPacked(nil, numbers), make([]byte, padding)...), len(numbers), from, out)
		if !slices.Equal(out, numbers[from:]) || len(rest) != padding {
			t.Fatalf("got %v, with %d bytes left", out, len(rest))
		}
	})
}

// onePack is a segment that consists of these bytes.
func onePack(data []byte) *segment {
	s := &segment{pages: 1 << 20, packs: 1, format: formatVersion}
	s.attach(nil)
	s.slots[0].Store(&cachedPack{data: append(bytes.Clone(data), make([]byte, padding)...)})
	return s
}

func TestTheExampleOfAList(t *testing.T) {
	var c Cursor
	c.Reset(List{segment: onePack([]byte{0x05, 0x02, 0x31, 0x04}), Pages: 1})
	if at, ok := c.Find(5); !ok || !slices.Equal(c.Positions(nil, at), []uint32{49, 53}) {
		t.Errorf("got pages %v, error %v", c.IDs, c.Err)
	}
}

// FuzzDamage reads any bytes as each kind of record. None may panic or run away.
func FuzzDamage(f *testing.F) {
	f.Add([]byte{0x05, 0x02, 0x31, 0x04}, uint16(1))
	f.Add([]byte("\x03\x01a\x04\x0b\x01\x00\x00\x00\x00\x03a\x00\x00\x01\x00"), uint16(300))
	for seed := range uint64(8) {
		list := listOf(drawPostings(rand.New(rand.NewPCG(seed, 0))))
		f.Add(list.segment.slots[0].Load().data[list.at:], uint16(list.Pages))
	}
	f.Add((&manifest{next: 2, span: 1, segments: []*segment{{id: 1, pages: 1}}}).encode(), uint16(40))
	f.Fuzz(func(_ *testing.T, data []byte, pages uint16) {
		s := onePack(data)
		for s.format = 1; s.format <= formatVersion; s.format++ {
			var c Cursor
			c.Reset(List{segment: s, Pages: int(pages)})
			for c.NextBlock() {
				c.appendGaps(nil, len(c.IDs)-1)
			}
			for _, sieve := range []Sieve{{Many: 1}, {Many: Window}, {Base: Window, Many: Window}, {Least: 3}} {
				sieve.Pages = &PageSet{0x55, 7: 0xff00, 31: 1 << 63}
				c.Reset(List{segment: s, Pages: int(pages)})
				hits, _ := c.Gather(nil, &sieve, 0)
				for _, hit := range hits {
					c.Positions(nil, hit.At)
				}
			}
		}
		var entries scanner
		for more := entries.seek(s, []byte("a")); more; more = entries.next() {
			stem, _, form := entries.split()
			formOf(stem, form)
		}
		if stored, err := decodeStored(data, data); err == nil {
			stored.Outline(nil)
			_, _ = stored.Text()
		}
		_, _ = decodeManifest(data)
		openPack(data)
		new(Row).decode(codec.NewDecoder(data))
		new(Details).decode(codec.NewDecoder(data))
	})
}
