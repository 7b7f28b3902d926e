// Package catalog answers: what is stored, and how does it change atomically?
//
// It stores what was fetched for each URL, and derives every state from that,
// one site at a time. One Writer changes it; readers open a Snapshot.
package catalog

// The folder webindex_db holds:
//
//	live/            the pebble store, which only the Writer opens
//	checkpoints/N/   immutable copies of it by hard links; N is the generation, in 16 digits
//	current          the N that readers open; see pointer.go
//
// The catalog's keys sort before those of package index. SITE is a site's id,
// and other capitals are numbers too, all big-endian; values are in package
// codec's form unless they are said to be JSON.
//
//	01                     head: format version, generation, its time, whether torn, the last page id, the free ids as a roaring bitmap
//	02 SITE                the site as search needs it; see site.go
//	03 SITE                what is still to be done for the site, in JSON; see Debt
//	04 SITE 'a' BLOCK      1,024 of the site's anchors; see links.go
//	04 SITE 'b'            the site's ledger, in JSON
//	04 SITE 'l' NODE SLOT  the links of one version of a page; see links.go
//	04 SITE 'n' address    what is known of a URL; see node.go
//	04 SITE 'r'            what a peer has sent of the site; see received.go
//	04 SITE 'v' BLOCK      when 1,024 of its URLs were last tried; see visits.go
//	05 url 00 SITE NODE    what the site's links say of a URL beyond it; see inbound.go

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/site"
)

const formatVersion = 1

const (
	headSpace byte = iota + 1
	siteSpace
	debtSpace
	graphSpace
	inboundSpace
)

const (
	anchorPart  = 'a'
	ledgerPart  = 'b'
	linksPart   = 'l'
	nodePart    = 'n'
	receiptPart = 'r'
	visitPart   = 'v'
)

func siteKey(space byte, id site.ID) []byte {
	return binary.BigEndian.AppendUint32([]byte{space}, uint32(id))
}

func partKey(id site.ID, part byte) []byte { return append(siteKey(graphSpace, id), part) }

// blockSize is how many anchors or visits share a value.
const blockSize = 1 << 10

func blockKey(id site.ID, part byte, block int) []byte {
	return binary.BigEndian.AppendUint32(partKey(id, part), uint32(block))
}

// folder is the path of webindex_db.
type folder string

func folderOf(h *home.Home) folder { return folder(h.DB("webindex_db")) }

func (f folder) live() string        { return filepath.Join(string(f), "live") }
func (f folder) current() string     { return filepath.Join(string(f), "current") }
func (f folder) checkpoints() string { return filepath.Join(string(f), "checkpoints") }
func (f folder) checkpoint(generation uint64) string {
	return filepath.Join(f.checkpoints(), generationName(generation))
}

func generationName(generation uint64) string { return fmt.Sprintf("%016d", generation) }

// head is what the store says of itself.
type head struct {
	generation uint64 // rises with every commit
	committed  time.Time
	torn       bool // the store holds part of a change that was too large for one batch
	lastPage   entry
	freePages  []byte
}

func (h head) append(b []byte) []byte {
	b = codec.AppendUint(codec.AppendUint(b, uint64(formatVersion)), h.generation)
	return codec.AppendString(codec.AppendUint(codec.AppendUint(codec.AppendTime(b, h.committed), bit(h.torn)), h.lastPage), h.freePages)
}

func readHead(r pebble.Reader) (head, error) {
	data, err := get(r, []byte{headSpace})
	if data == nil {
		return head{}, err
	}
	d := codec.NewDecoder(data)
	if err := codec.CheckVersion(d.Uint(), formatVersion); err != nil {
		return head{}, err
	}
	return head{d.Uint(), d.Time(), d.UpTo(1) == 1, entry(d.Uint()), d.Bytes()}, d.Err()
}

// is refuses a checkpoint that pebble has opened at an earlier state, as it does where the manifest is damaged.
func (h head) is(generation uint64, checkpoint string) error {
	if h.generation != generation || h.torn {
		return fmt.Errorf("%s is %w: its manifest ends too soon", checkpoint, codec.ErrCorrupt)
	}
	return nil
}

func (h head) free() (*roaring.Bitmap, error) {
	free := roaring.New()
	if len(h.freePages) > 0 {
		if err := free.UnmarshalBinary(h.freePages); err != nil {
			return nil, fmt.Errorf("%w: the list of free page ids: %w", codec.ErrCorrupt, err)
		}
	}
	return free, nil
}

// get gives a copy of a value, or nil.
func get(r pebble.Reader, key []byte) ([]byte, error) {
	value, closer, err := r.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, disk.Classify(err)
	}
	return slices.Clone(value), closer.Close()
}

// scan visits the keys with a prefix in order, with the prefix cut off. Key and value are good for one visit.
func scan(r pebble.Reader, prefix []byte, visit func(rest, value []byte) error) error {
	keys, err := r.NewIter(&pebble.IterOptions{LowerBound: prefix, UpperBound: after(prefix)})
	if err != nil {
		return disk.Classify(err)
	}
	for ok := keys.First(); ok && err == nil; ok = keys.Next() {
		var value []byte
		if value, err = keys.ValueAndErr(); err == nil {
			err = visit(keys.Key()[len(prefix):], value)
		}
	}
	return disk.Classify(errors.Join(err, keys.Close()))
}

// after is the first key beyond all those with the prefix.
func after(prefix []byte) []byte {
	end := slices.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}
