package catalog

import (
	"errors"
	"path/filepath"

	"webindex/pkg/disk"
	"webindex/pkg/index"
	"webindex/pkg/page"
)

// Stats tells what a snapshot holds and where its space goes. Sizes are in bytes.
type Stats struct {
	Sites  int                `json:"sites"`
	States map[page.State]int `json:"states"`
	Index  index.Stats        `json:"index"`

	URLs       int64 `json:"url-records"`
	Links      int64 `json:"links"`
	OuterLinks int64 `json:"links-between-sites"`
	// Disk is the size of the snapshot's files, which it shares with the live store.
	Disk int64 `json:"disk"`
	// Older is how many earlier checkpoints are still there for their readers.
	Older int `json:"older-checkpoints"`
}

// Stats reads each site's summary, but no page.
func (s *Snapshot) Stats() (Stats, error) {
	stats := Stats{Sites: len(s.sites), States: map[page.State]int{}, Index: s.index.Stats()}
	var err error
	size := func(from, to []byte) int64 {
		bytes, sizeErr := s.db.EstimateDiskUsage(from, to)
		err = errors.Join(err, disk.Classify(sizeErr))
		return int64(bytes)
	}
	for _, each := range s.sites {
		summary, err := s.Summary(each.ID)
		if err != nil {
			return stats, err
		}
		for state, count := range summary.States {
			stats.States[state] += count
		}
		stats.URLs += size(partKey(each.ID, nodePart), partKey(each.ID, nodePart+1))
	}
	// Sizes are known by the block, and small sites share blocks.
	all := size([]byte{graphSpace}, []byte{graphSpace + 1})
	stats.URLs = min(stats.URLs, all)
	stats.Links, stats.OuterLinks = all-stats.URLs, size([]byte{inboundSpace}, []byte{inboundSpace + 1})
	files, listErr := s.disk.List(s.path)
	for _, file := range files {
		if info, err := s.disk.Stat(filepath.Join(s.path, file)); err == nil {
			stats.Disk += info.Size()
		}
	}
	checkpoints, olderErr := s.disk.List(filepath.Dir(s.path))
	for _, name := range checkpoints {
		stats.Older += int(bit(name < filepath.Base(s.path)))
	}
	return stats, errors.Join(err, listErr, olderErr)
}
