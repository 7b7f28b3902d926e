package hostdb

// Pebble takes a damaged manifest for one that a crash cut short, and opens the
// database as it was earlier. So an empty file in the database's folder is named
// commits.N, after N commits. It follows each commit and is never synced: it may lag, but never leads.

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const sealPrefix = commitsKey + "."

// sealed gives how many commits the database is known to have had.
func (s *store) sealed() (most uint64, err error) {
	names, err := s.disk.List(s.dir)
	for _, name := range names {
		if number, isSeal := strings.CutPrefix(name, sealPrefix); isSeal {
			n, _ := strconv.ParseUint(number, 10, 64)
			most, s.seals = max(most, n), append(s.seals, filepath.Join(s.dir, name))
		}
	}
	return most, err
}

// seal reports no failure, since the commit stands without it.
func (s *store) seal() {
	path := filepath.Join(s.dir, sealPrefix+strconv.FormatUint(s.commits, 10))
	file, err := s.disk.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return
	}
	_ = file.Close()
	for _, old := range s.seals {
		_ = s.disk.Remove(old)
	}
	s.seals = []string{path}
}
