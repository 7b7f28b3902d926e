package querycount

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
)

// Counter gathers counts in memory, so that no search waits for the disk. It is safe for concurrent use.
type Counter struct {
	home *home.Home

	mu      sync.Mutex
	pending tally
}

// NewCounter counts for a home.
func NewCounter(h *home.Home) *Counter { return &Counter{home: h, pending: tally{}} }

// Add counts one search, in lower case and with single spaces.
func (c *Counter) Add(query string, found bool) {
	count := Count{Query: strings.Clone(strings.Join(strings.Fields(strings.ToLower(query)), " ")), Searches: 1}
	if count.Query == "" || len(count.Query) > MaxLength {
		return
	}
	if !found {
		count.NoResult = 1
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.pending[count.Query]; known || len(c.pending) < MaxPerDay {
		c.pending.add(count)
	}
}

// Flush adds what was gathered to today's file, and deletes the days that have
// expired. Several servers may share a home. Counts that cannot be written are dropped.
func (c *Counter) Flush(ctx context.Context, now time.Time) error {
	c.mu.Lock()
	pending := c.pending
	c.pending = tally{}
	c.mu.Unlock()

	folder := Folder(c.home)
	names, err := dayFiles(c.home)
	for _, name := range names {
		if expired(name, now) {
			err = errors.Join(err, disk.Remove(c.home.Disk, filepath.Join(folder, name)))
		}
	}
	if len(pending) == 0 {
		return err
	}
	return errors.Join(err, c.merge(ctx, folder, dayFile(now), pending))
}

func (c *Counter) merge(ctx context.Context, folder, name string, counts tally) error {
	d := c.home.Disk
	if err := disk.MakeFolder(d, folder); err != nil {
		return err
	}
	lock, err := disk.Flock(ctx, d, folder, disk.Exclusive)
	if err != nil {
		return err
	}
	defer lock.Close()
	// A damaged day starts afresh, and is reported; any other fault leaves the file alone.
	damage := counts.read(c.home, name)
	if damage != nil && !errors.Is(damage, codec.ErrCorrupt) {
		return damage
	}
	return errors.Join(damage, disk.Sweep(d, folder), disk.WriteFile(d, filepath.Join(folder, name), encode(counts.top(MaxPerDay, searches))))
}
