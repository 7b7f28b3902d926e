package index

import (
	"encoding/binary"
	"math/bits"
)

// A run of numbers is packed in groups of 32, the last one shorter. A group is
// one byte, the width of its largest number in bits, then each number in that
// width, lowest bit first; but a group of fewer than 4 is plain varints.
const (
	groupSize     = 32
	smallestGroup = 4
	// padding follows every pack, so that any number can be read with one 8-byte load.
	padding = 8
)

func appendPacked(b []byte, numbers []uint32) []byte {
	for len(numbers) >= smallestGroup {
		group := numbers[:min(groupSize, len(numbers))]
		numbers = numbers[len(group):]
		all := uint32(0)
		for _, n := range group {
			all |= n
		}
		width := uint(bits.Len32(all))
		b = append(b, byte(width))
		held, used := uint64(0), uint(0)
		for _, n := range group {
			held |= uint64(n) << (used & 63)
			if used += width; used >= 32 {
				b = binary.LittleEndian.AppendUint32(b, uint32(held))
				held, used = held>>32, used-32
			}
		}
		for range (used + 7) / 8 {
			b, held = append(b, byte(held)), held>>8
		}
	}
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// unpack fills out with the numbers from index from on, of a run of total. It
// gives the bytes after the last group that it read, or nil if b is damaged.
func unpack(b []byte, total, from int, out []uint32) []byte {
	for len(out) > 0 && total >= smallestGroup {
		n := min(groupSize, total)
		if len(b) == 0 {
			return nil
		}
		width := uint(b[0])
		size := 1 + (n*int(width)+7)/8
		if width > 32 || len(b) < size+padding {
			return nil
		}
		if from < n {
			group := out[:min(len(out), n-from)]
			bit, mask, data := uint(from)*width, uint64(1)<<width-1, b[1:]
			for i := range group {
				group[i] = uint32(binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8) & mask)
				bit += width
			}
			out = out[len(group):]
		}
		b, total, from = b[size:], total-n, max(0, from-n)
	}
	for ; len(out) > 0; from-- {
		n, size := binary.Uvarint(b)
		if size <= 0 {
			return nil
		}
		if b = b[size:]; from <= 0 {
			out[0], out = uint32(n), out[1:]
		}
	}
	return b
}
