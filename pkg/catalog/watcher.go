package catalog

import (
	"sync"
	"sync/atomic"

	"webindex/pkg/home"
)

// Watcher gives a server the current snapshot, and moves on when a new one is published. It is safe for concurrent use.
type Watcher struct {
	home    *home.Home
	opening sync.Mutex
	mu      sync.Mutex
	current *shared
}

// shared closes a snapshot when its last user, the watcher included, lets go.
type shared struct {
	*Snapshot
	users atomic.Int64
}

func (s *shared) release() {
	if s != nil && s.users.Add(-1) == 0 {
		_ = s.Close() // nothing was written, so nothing is lost
	}
}

// Watch starts a watcher. The catalog may still be empty.
func Watch(h *home.Home) *Watcher { return &Watcher{home: h} }

// Acquire gives the newest snapshot, which stays open until release is called;
// or ErrEmpty. If the newest cannot be opened, the last one goes on serving.
func (w *Watcher) Acquire() (s *Snapshot, release func(), err error) {
	generation, err := folderOf(w.home).published(w.home.Disk)
	held := w.hold()
	if err == nil && (held == nil || held.Generation() != generation) {
		held.release()
		err = w.advance(generation)
		held = w.hold()
	}
	if held == nil {
		return nil, nil, err
	}
	return held.Snapshot, sync.OnceFunc(held.release), nil
}

func (w *Watcher) hold() *shared {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current != nil {
		w.current.users.Add(1)
	}
	return w.current
}

func (w *Watcher) advance(generation uint64) error {
	w.opening.Lock()
	defer w.opening.Unlock()
	held := w.hold()
	defer held.release()
	if held != nil && held.Generation() == generation {
		return nil
	}
	snapshot, err := Open(w.home)
	if err != nil {
		return err
	}
	next := &shared{Snapshot: snapshot}
	next.users.Store(1)
	w.replace(next)
	return nil
}

func (w *Watcher) replace(next *shared) {
	w.mu.Lock()
	last := w.current
	w.current = next
	w.mu.Unlock()
	last.release()
}

// Close lets go of the current snapshot, which closes once its users have released it.
func (w *Watcher) Close() { w.replace(nil) }
