package index

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/analysis"
	"webindex/pkg/codec"
)

// The index's formats. A segment keeps the one that it was written in until it is merged.
const (
	blockFormat   = 2 // long lists are in blocks, and no longer compact
	formatVersion = blockFormat
)

// SegmentID names a segment. Ids start at 1 and rise.
type SegmentID uint32

// segment is an immutable set of pages of one family, some of which may since have been replaced.
type segment struct {
	id         SegmentID
	family     Family
	format     int
	pages      int    // written into it
	live       int    // of those, the ones whose rows still name it
	stemmers   uint32 // a bit for each that its terms use
	packs      int
	dictionary address // of the list of the dictionary's leaves
	sizes      struct{ text, dictionary, postings, positions int }

	cache  *packCache
	slots  []atomic.Pointer[cachedPack]
	leaves atomic.Pointer[[]leafEntry] // the dictionary's root, once read
	// current has, for a Reader's windows that were asked about, the pages whose rows still name it.
	current []atomic.Pointer[PageSet]
}

func (s *segment) attach(cache *packCache) {
	s.cache, s.slots = cache, make([]atomic.Pointer[cachedPack], s.packs)
}

// outdated reports whether the segment is in an earlier format, which is slower to search.
func (s *segment) outdated() bool { return s.format < formatVersion }

// positional reports whether the postings of a dictionary entry have positions.
func (s *segment) positional(entry []byte) bool {
	return s.family == Content && len(entry) > 0 && entry[0] >= firstWordByte
}

func (s *segment) size() int {
	return s.sizes.text + s.sizes.dictionary + s.sizes.postings + s.sizes.positions
}

// manifest is the root of the index. It is stored in package codec's forms:
//
//	format version, analysis version, the stoplist's words
//	the next segment's id, the number of page ids in use, the words in live pages
//	the number of segments, and for each: id, family, pages, live pages, stemmers,
//	packs, the dictionary's address, and bytes of text, dictionary, postings and positions;
//	and from format 2 on the segment's own format
type manifest struct {
	analysis int
	stoplist string
	next     SegmentID
	span     int // every page's id is lower
	words    int
	segments []*segment
}

func (m *manifest) encode() []byte {
	b := codec.AppendString(codec.AppendUint(codec.AppendUint(nil, formatVersion), m.analysis), m.stoplist)
	numbers := []int{int(m.next), m.span, m.words, len(m.segments)}
	for _, s := range m.segments {
		numbers = append(numbers, int(s.id), int(s.family), s.pages, s.live, int(s.stemmers), s.packs, int(s.dictionary),
			s.sizes.text, s.sizes.dictionary, s.sizes.postings, s.sizes.positions, s.format)
	}
	for _, n := range numbers {
		b = codec.AppendUint(b, n)
	}
	return b
}

// maxPacks bounds a segment at 256 GB, far above what merging makes.
const maxPacks = 1 << 24

func decodeManifest(data []byte) (manifest, error) {
	d := codec.NewDecoder(data)
	version := d.Uint()
	if err := codec.CheckVersion(version, formatVersion); err != nil {
		return manifest{}, fmt.Errorf("the index: %w", err)
	}
	number := func() int { return d.UpTo(math.MaxInt) }
	m := manifest{analysis: number(), stoplist: d.Text(), next: SegmentID(d.UpTo(math.MaxUint32)), span: d.UpTo(maxPageID + 1), words: number()}
	for range d.Count() {
		s := &segment{id: SegmentID(d.UpTo(int(m.next) - 1)), family: Family(d.UpTo(int(families) - 1)), pages: d.UpTo(m.span)}
		s.live, s.stemmers, s.packs, s.dictionary = d.UpTo(s.pages), uint32(d.Uint()), d.UpTo(maxPacks), address(d.Uint())
		s.sizes.text, s.sizes.dictionary, s.sizes.postings, s.sizes.positions = number(), number(), number(), number()
		if s.format = 1; version >= blockFormat {
			s.format = d.UpTo(formatVersion)
		}
		m.segments = append(m.segments, s)
	}
	if d.Err() != nil {
		return manifest{}, damaged("its list of segments cannot be read")
	}
	return m, nil
}

// state is an index as its Reader and its Writer both see it.
type state struct {
	manifest
	cache   *packCache
	rows    table[Row, *Row]
	details table[Details, *Details]
}

func (s *state) load(db *pebble.DB, cacheSize int) error {
	data, err := get(db, []byte{manifestKey}, bytes.Clone)
	s.manifest = manifest{analysis: analysis.Version, next: 1}
	if data != nil && err == nil {
		s.manifest, err = decodeManifest(data)
	}
	s.cache = &packCache{db: db, room: cacheSize}
	for _, segment := range s.segments {
		segment.attach(s.cache)
	}
	s.rows.open(db, rowsKey, windowBits, s.span)
	s.details.open(db, detailsKey, detailsBits, s.span)
	return err
}

func (m *manifest) segment(id SegmentID) (*segment, error) {
	at := slices.IndexFunc(m.segments, func(s *segment) bool { return s.id == id })
	if at < 0 {
		return nil, damaged("a page is in segment %d, which is not listed", id)
	}
	return m.segments[at], nil
}

// stored reads the stored record of a page's text or link text.
func (s *state) stored(id PageID, family Family) (*Stored, error) {
	row, err := s.rows.at(id)
	if err != nil {
		return nil, err
	}
	if row.Segments[family] == 0 {
		return nil, ErrNoPage
	}
	details, err := s.details.at(id)
	if err != nil {
		return nil, err
	}
	segment, err := s.segment(row.Segments[family])
	if err != nil {
		return nil, err
	}
	record, primer, err := segment.storedAt(details.addresses[family])
	if err != nil {
		return nil, err
	}
	sample, err := segment.sample(primer)
	if err != nil {
		return nil, err
	}
	return decodeStored(record, sample)
}
