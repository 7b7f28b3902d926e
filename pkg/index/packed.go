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
	w, mask := bitWriter{bytes: b[:len(b)-8+size]}, uint32(1)<<width-1
	for _, n := range group {
		w.add(n&mask, width)
	}
	return w.close()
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
	// Passing over groups is most of the work of reading one page's positions.
	at := 0
	for ; from >= groupSize && total >= groupSize && at < len(b); from, total = from-groupSize, total-groupSize {
		at += 2 + int(b[at]&7) + groupSize/8*int(b[at]>>3)
	}
	if at > len(b) {
		return nil
	}
	b = b[at:]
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
	width, size := uint(b[0]>>3), int(b[0]&7)+1
	// The high part of number i ends before bit ends[i+1]. A table finds eight bits' ends at once.
	var ends [64 + 8]uint8
	found, offset := uint8(1), uint64(0)
	for _, high := range b[1 : 1+size] {
		binary.LittleEndian.PutUint64(ends[found%64:], setBits[high]+offset)
		found, offset = found+setBitCounts[high], offset+0x0808080808080808
	}
	start, own, lows := ends[from], ends[from+1:][:len(out)], b[1+size:]
	scale := uint32(1) << (width & 31)
	switch {
	case width == 0:
		for i, end := range own {
			out[i], start = uint32(end-start-1), end
		}
	case width <= 2:
		held := binary.LittleEndian.Uint64(lows) >> (uint(from) * width & 63)
		for i, end := range own {
			out[i], start, held = uint32(end-start-1)*scale|uint32(held)&(scale-1), end, held>>(width&63)
		}
	default:
		bit := uint(from) * width
		for i, end := range own {
			low := uint32(binary.LittleEndian.Uint64(lows[bit/8:bit/8+8]) >> (bit % 8))
			out[i], start, bit = uint32(end-start-1)*scale|low&(scale-1), end, bit+width
		}
	}
}
