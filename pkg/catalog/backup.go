package catalog

import (
	"context"
	"path/filepath"
)

// Stored is what a copy of a snapshot is made of: its folder, which is good
// until Close, and a pointer to it. A Writer makes the live store from those.
type Stored struct {
	Folder      string
	PointerPath string
	Pointer     []byte
}

// Stored verifies the snapshot's checksums, and tells where it lies.
func (s *Snapshot) Stored(ctx context.Context) (Stored, error) {
	dir := folder(filepath.Dir(filepath.Dir(s.path)))
	return Stored{s.path, dir.current(), pointerTo(s.head.generation)}, s.db.Verify(ctx)
}
