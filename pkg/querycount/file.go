// Package querycount answers: what do visitors search for, and what do they not find?
// It keeps counts by day and query, and nothing about who asked or at what time.
package querycount

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
)

// The limits of what is kept.
const (
	KeptDays  = 30
	MaxPerDay = 2000 // different queries; past it the rarest are dropped
	MaxLength = 200  // bytes; a longer query is not counted
)

const (
	folderName = "query_counts"
	suffix     = ".counts"
	magic      = "WIQC"
	version    = 1
)

// Folder is where the counts are kept.
func Folder(h *home.Home) string { return h.DB(folderName) }

// Count is how often one query was asked.
type Count struct {
	Query    string `json:"query"`
	Searches int    `json:"searches"`
	NoResult int    `json:"no_result"` // how many of the searches found nothing
}

type tally map[string]Count

func (t tally) add(c Count) {
	sum := t[c.Query]
	t[c.Query] = Count{c.Query, sum.Searches + c.Searches, sum.NoResult + c.NoResult}
}

// top gives at most n counts with a weight above zero, heaviest first.
func (t tally) top(n int, weight func(Count) int) []Count {
	counts := slices.DeleteFunc(slices.Collect(maps.Values(t)), func(c Count) bool { return weight(c) == 0 })
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.Query, b.Query))
	})
	return counts[:min(n, len(counts))]
}

func searches(c Count) int { return c.Searches }
func noResult(c Count) int { return c.NoResult }

func dayFile(t time.Time) string { return t.UTC().Format(time.DateOnly) + suffix }

func expired(name string, now time.Time) bool { return name <= dayFile(now.AddDate(0, 0, -KeptDays)) }

func dayFiles(h *home.Home) ([]string, error) {
	names, err := h.Disk.List(Folder(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) }), err
}

func encode(counts []Count) []byte {
	b := codec.AppendUint([]byte(magic), version)
	for _, c := range counts {
		b = codec.AppendUint(codec.AppendUint(codec.AppendString(b, c.Query), c.Searches), c.NoResult)
	}
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

// decode adds one day's file, db/query_counts/YYYY-MM-DD.counts (UTC), to the tally.
// In package codec's terms, the file is
//
//	"WIQC", version (1)
//	for each query: text, searches, searches with no result
//	CRC-32 (IEEE) of all the above, 4 bytes, little-endian
func (t tally) decode(data []byte) error {
	end := len(data) - crc32.Size
	if end < len(magic) || string(data[:len(magic)]) != magic || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return fmt.Errorf("%w: its checksum does not match", codec.ErrCorrupt)
	}
	d := codec.NewDecoder(data[len(magic):end])
	if err := codec.CheckVersion(d.Uint(), version); err != nil {
		return err
	}
	for d.Len() > 0 {
		c := Count{Query: d.Text(), Searches: d.UpTo(1 << 40)}
		c.NoResult = d.UpTo(c.Searches)
		if d.Err() == nil {
			t.add(c)
		}
	}
	return d.Err()
}

func (t tally) read(h *home.Home, name string) error {
	path := filepath.Join(Folder(h), name)
	data, err := disk.ReadFile(h.Disk, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := t.decode(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Report sums the last 30 days.
type Report struct {
	Searches int     `json:"searches"`  // of all the queries that are kept
	Frequent []Count `json:"frequent"`  // by Searches
	NoResult []Count `json:"no_result"` // by NoResult
}

// Read reports the n most frequent queries, and the n that most often found nothing.
// A damaged day is named in the error, and the report holds the others.
func Read(h *home.Home, now time.Time, n int) (Report, error) {
	names, err := dayFiles(h)
	sum := tally{}
	for _, name := range names {
		if !expired(name, now) {
			err = errors.Join(err, sum.read(h, name))
		}
	}
	report := Report{Frequent: sum.top(n, searches), NoResult: sum.top(n, noResult)}
	for _, c := range sum {
		report.Searches += c.Searches
	}
	return report, err
}
