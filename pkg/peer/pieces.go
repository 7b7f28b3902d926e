package peer

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
)

const (
	// A piece ends where the top cutBits of a rolling hash are zero, once it has leastPiece bytes.
	leastPiece = 128
	cutBits    = 7
	// pieceHashSize bytes tell a page's pieces apart; the page's hash catches a collision.
	pieceHashSize = 6
	// maxPieces is the most of one page that a request names.
	maxPieces = 1 << 17
)

var gear = func() (table [256]uint64) {
	for i := range table {
		table[i] = shortHash([]byte{byte(i)})
	}
	return table
}()

// form gives an entry's bytes, and the offsets at which its body, each section, the body's end and its links fall.
func form(e *catalog.Entry) (data []byte, seams []int) {
	t := &e.Text
	data = e.AppendHead(make([]byte, 0, len(t.Body)+64*len(e.Links)+256))
	body := len(data) + len(codec.AppendUint(nil, len(t.Body)))
	for _, field := range [...]string{t.Title, t.Description, t.Keywords, string(t.Language)} {
		body += len(codec.AppendUint(nil, len(field))) + len(field)
	}
	seams = append(seams, body)
	for _, s := range t.Sections {
		seams = append(seams, body+int(s.Start))
	}
	data = t.Append(data)
	seams = append(seams, body+len(t.Body), len(data))
	return e.AppendLinks(data), seams
}

// pieces are an entry's bytes, cut at its sections and, within those, where the
// content says; so an edit changes only the pieces that it touches.
type pieces [][]byte

func cut(e *catalog.Entry) (all pieces) {
	if e == nil {
		return nil
	}
	data, seams := form(e)
	start := 0
	for _, seam := range append(seams, len(data)) {
		for at, rolling := start, uint64(0); at < seam; {
			rolling, at = rolling<<1+gear[data[at]], at+1
			if at == seam || at-start >= leastPiece && rolling>>(64-cutBits) == 0 {
				all, start = append(all, data[start:at]), at
			}
		}
	}
	return all
}

type pieceHash [pieceHashSize]byte

func hashPiece(piece []byte) pieceHash {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxh3.Hash(piece))
	return pieceHash(sum[:pieceHashSize])
}

// hashes tells another server which pieces need not be sent.
func (p pieces) hashes() (b []byte) {
	for _, piece := range p[:min(len(p), maxPieces)] {
		hash := hashPiece(piece)
		b = append(b, hash[:]...)
	}
	return b
}

// appendRecipe adds the steps that make an entry from the pieces with these
// hashes: twice a length, then that many bytes; or twice a count plus 1, then the first piece to copy.
func appendRecipe(b []byte, e *catalog.Entry, hashes []byte) []byte {
	if len(hashes) < pieceHashSize {
		data, _ := form(e)
		return append(codec.AppendUint(b, 2*len(data)), data...)
	}
	var held []pieceHash
	position := map[pieceHash]int{}
	for ; len(hashes) >= pieceHashSize; hashes = hashes[pieceHashSize:] {
		position[pieceHash(hashes)], held = len(held), append(held, pieceHash(hashes))
	}
	for rest := cut(e); len(rest) > 0; {
		n := 1
		if first, has := position[hashPiece(rest[0])]; has {
			for n < len(rest) && first+n < len(held) && held[first+n] == hashPiece(rest[n]) {
				n++
			}
			b = codec.AppendUint(codec.AppendUint(b, 2*n+1), first)
		} else {
			b = append(codec.AppendUint(b, 2*len(rest[0])), rest[0]...)
		}
		rest = rest[n:]
	}
	return b
}

// cook follows a recipe. It asks for the pieces at hand only if the recipe copies some.
func cook(recipe []byte, atHand func() (pieces, error)) (data []byte, err error) {
	var held pieces
	d := codec.NewDecoder(recipe)
	for d.Len() > 0 {
		step := d.UpTo(2*maxAnswer + 1)
		if step%2 == 0 {
			data = append(data, d.Fixed(step/2)...)
			continue
		}
		if held == nil {
			if held, err = atHand(); err != nil {
				return nil, err
			}
		}
		first := d.UpTo(len(held) - step/2)
		if d.Err() != nil || step == 1 {
			d.Fail()
		} else if data = append(data, slices.Concat(held[first:first+step/2]...)...); len(data) > maxAnswer {
			d.Fail()
		}
	}
	return data, d.Err()
}
