package index

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter appends numbers of up to 32 bits, from the lowest bit of each byte.
type bitWriter struct {
	bytes []byte
	held  uint64
	used  uint
}

func (w *bitWriter) add(n uint32, width uint) {
	w.held |= uint64(n) << (w.used & 63)
	if w.used += width; w.used >= 32 {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.held))
		w.held, w.used = w.held>>32, w.used-32
	}
}

// close fills up the last byte.
func (w *bitWriter) close() []byte {
	b := binary.LittleEndian.AppendUint32(w.bytes, uint32(w.held))
	return b[:len(w.bytes)+int(w.used+7)/8]
}

// bitsAt reads a number that a bitWriter added.
func bitsAt(b []byte, at, width uint) uint32 {
	return uint32(binary.LittleEndian.Uint64(b[at/8:at/8+8]) >> (at % 8) & (1<<(width&63) - 1))
}

// wordBits is how many bits one load gives, from any bit on.
const wordBits = 56

// lowestBits has, for each width, the lowest bit of each number that fits in a load.
var lowestBits = func() (lowest [32]uint64) {
	for width := 1; width < len(lowest); width++ {
		for at := 0; at+width <= wordBits; at += width {
			lowest[width] |= 1 << at
		}
	}
	return lowest
}()

// sumAt adds up n numbers of one width, by counting the same bit of many at once.
func sumAt(b []byte, at, width, n uint) (sum int) {
	lowest := lowestBits[width%32]
	step := width * uint(bits.OnesCount64(lowest))
	for end := at + n*width; at < end; at += step {
		word := binary.LittleEndian.Uint64(b[at/8:at/8+8]) >> (at % 8) & (1<<(min(step, end-at)&63) - 1)
		for bit := range width {
			sum += bits.OnesCount64(word>>(bit&63)&lowest) << (bit & 63)
		}
	}
	return sum
}

// setBits lists the set bits of each byte, one in each of its own bytes from the lowest up, counting from 1.
var setBits, setBitCounts = func() (lists [256]uint64, counts [256]uint8) {
	for b := range lists {
		for bit := 7; bit >= 0; bit-- {
			if b>>bit&1 != 0 {
				lists[b], counts[b] = lists[b]<<8|uint64(bit+1), counts[b]+1
			}
		}
	}
	return lists, counts
}()

// nthBit is the place of the set bit that has n others below it; there must be one. It takes no branch.
func nthBit(word uint64, n uint) uint {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	sums := word - word>>1&(0x55*ones)
	sums = sums&(0x33*ones) + sums>>2&(0x33*ones)
	sums = (sums + sums>>4) & (0x0f * ones) * ones // byte i counts the set bits of bytes 0 to i
	place := uint(bits.TrailingZeros64(^((uint64(n)*ones|tops)-sums)&tops)) & 56
	n -= uint(uint8(sums << 8 >> place))
	return place + uint(uint8(setBits[uint8(word>>place)]>>(8*n&63))) - 1
}
