package index

import (
	"encoding/binary"
	"math/bits"
)

// A run of numbers is packed in groups of 32, the last one shorter, by a Rice
// code with the two halves apart. A group is:
//
//	one byte: the width of the numbers' low parts × 8 + the bytes of their high parts - 1
//	the high parts, each as that many 0 bits and a 1; 64 bits at most
//	the low parts
//
// Bits run from the lowest of each byte. A group of fewer than 4 is plain varints.
const (
	groupSize     = 32
	smallestGroup = 4
	// padding follows every pack, so that any number can be read with one 8-byte load.
	padding = 8
)

func appendPacked(b []byte, numbers []uint32) []byte {
	for len(numbers) >= smallestGroup {
		n := min(groupSize, len(numbers))
		b, numbers = appendGroup(b, numbers[:n]), numbers[n:]
	}
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

func appendGroup(b []byte, group []uint32) []byte {
	sum := uint64(0)
	for _, n := range group {
		sum += uint64(n)
	}
	// The width of the mean is best; one more always makes the high parts fit.
	width := uint(bits.Len64(sum / uint64(len(group)) >> 1))
	highs, length := highParts(group, width)
	for length > 64 {
		width++
		highs, length = highParts(group, width)
	}
	size := int(length+7) / 8
	b = binary.LittleEndian.AppendUint64(append(b, byte(width<<3)|byte(size-1)), highs)
	b = b[:len(b)-8+size]
	held, used, mask := uint64(0), uint(0), uint64(1)<<width-1
	for _, n := range group {
		held |= uint64(n) & mask << (used & 63)
		if used += width; used >= 32 {
			b = binary.LittleEndian.AppendUint32(b, uint32(held))
			held, used = held>>32, used-32
		}
	}
	for range (used + 7) / 8 {
		b, held = append(b, byte(held)), held>>8
	}
	return b
}

func highParts(group []uint32, width uint) (highs, length uint64) {
	for _, n := range group {
		length += uint64(n >> (width & 31))
		highs |= 1 << (length & 63)
		length++
	}
	return highs, length
}

// unpack fills out with the numbers from index from on, of a run of total. It
// gives the bytes after the last group that it read, or nil if b is damaged.
func unpack(b []byte, total, from int, out []uint32) []byte {
	for len(out) > 0 && total >= smallestGroup {
		n := min(groupSize, total)
		if len(b) == 0 {
			return nil
		}
		size := 2 + int(b[0]&7) + (n*int(b[0]>>3)+7)/8
		if len(b) < size+padding {
			return nil
		}
		if from < n {
			taken := min(len(out), n-from)
			unpackGroup(b, from, out[:taken])
			out = out[taken:]
		}
		b, total, from = b[size:], total-n, max(0, from-n)
	}
	for ; len(out) > 0; from-- {
		var n uint64
		if n, b = uvarint(b); b == nil {
			return nil
		} else if from <= 0 {
			out[0], out = uint32(n), out[1:]
		}
	}
	return b
}

func unpackGroup(b []byte, from int, out []uint32) {
	width, highs, lows := uint(b[0]>>3), binary.LittleEndian.Uint64(b[1:]), b[2+b[0]&7:]
	start := 0 // of the next high part
	for range from {
		start, highs = bits.TrailingZeros64(highs)+1, highs&(highs-1)
	}
	bit, mask := uint(from)*width, uint32(1)<<width-1
	for i := range out {
		end := bits.TrailingZeros64(highs)
		out[i] = uint32(end-start)<<(width&31) | uint32(binary.LittleEndian.Uint64(lows[bit/8:bit/8+8])>>(bit%8))&mask
		start, highs, bit = end+1, highs&(highs-1), bit+width
	}
}
