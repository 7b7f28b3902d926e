package faults

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"webindex/pkg/disk"
)

// memory is a file system that knows what has been synced.
type memory struct {
	*vfs.MemFS
	// MemFS takes its own lock twice in some calls, which a clone in between would deadlock.
	cloning sync.RWMutex
}

func newMemory() *memory { return &memory{MemFS: vfs.NewCrashableMem()} }

func (m *memory) Link(from, to string) error {
	m.cloning.RLock()
	defer m.cloning.RUnlock()
	return m.MemFS.Link(from, to)
}

func (m *memory) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	m.cloning.RLock()
	defer m.cloning.RUnlock()
	return m.MemFS.ReuseForWrite(from, to, category)
}

// afterPowerCut gives what is synced, and this share of the other names and blocks.
func (m *memory) afterPowerCut(percent int, seed uint64) *memory {
	m.cloning.Lock()
	defer m.cloning.Unlock()
	return &memory{MemFS: m.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: rand.New(rand.NewPCG(seed, 0))})}
}

// simulated is a disk as one run of the programs sees it: its locks end with it.
type simulated struct {
	vfs.FS
	mu    sync.Mutex
	locks map[string]int // the number of shared holders, or -1
}

// simulate calls disturb ahead of each operation, which fails if that gives an error.
func simulate(m *memory, disturb func(errorfs.Op) error) *simulated {
	if disturb == nil {
		return &simulated{FS: m, locks: map[string]int{}}
	}
	return &simulated{locks: map[string]int{}, FS: errorfs.Wrap(m, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if err := disturb(op); err != nil {
			return &fs.PathError{Op: "simulated", Path: op.Path, Err: err}
		}
		return nil
	}))}
}

type release func()

func (r release) Close() error {
	r()
	return nil
}

func (s *simulated) TryFlock(path string, mode disk.LockMode) (io.Closer, error) {
	file, err := s.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	step := 1
	if mode == disk.Exclusive {
		step = -1
	}
	if held := s.locks[path]; held < 0 || held > 0 && step < 0 {
		return nil, disk.ErrLocked
	}
	s.locks[path] += step
	return release(sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.locks[path] -= step
	})), nil
}
