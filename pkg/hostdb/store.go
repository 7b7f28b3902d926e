package hostdb

// The small databases are pebble stores whose values are JSON unless their key
// lists say otherwise. Each has the key "version", its format version in decimal,
// and the key "commits", their number so far; see seal.go.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	quickjson "github.com/segmentio/encoding/json"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
)

// formatVersion is that of both small databases.
const formatVersion = 1

const (
	versionKey = "version"
	commitsKey = "commits"
)

// store is an open database; it reads its own writes, which all commit together.
// It is open read-only until there is something to commit, so that a reader
// syncs nothing and works on a full disk.
type store struct {
	disk     disk.Disk
	dir      string
	db       *disk.Store
	batch    *pebble.Batch
	writable bool
	commits  uint64
	seals    []string // their paths
}

// withStore locks and opens a database around use, and commits what use wrote unless it fails.
// The lock is on the database's folder, since pebble admits one process at a time.
func withStore(ctx context.Context, h *home.Home, name string, use func(*store) error) (err error) {
	s := &store{disk: h.Disk, dir: h.DB(name)}
	if err := disk.MakeFolder(h.Disk, s.dir); err != nil {
		return err
	}
	lock, err := disk.Flock(ctx, h.Disk, s.dir, disk.Exclusive)
	if err != nil {
		return err
	}
	defer lock.Close()
	defer func() {
		if closeErr := s.close(); err == nil {
			err = closeErr
		}
	}()
	if err := s.start(); err != nil {
		return explain(err)
	}
	if err := use(s); err != nil {
		return err
	}
	return s.commit()
}

// start checks the database before anything may write to it, since pebble deletes the tables that a damaged manifest omits.
func (s *store) start() error {
	sealed, err := s.sealed()
	if err != nil {
		return err
	}
	if err = s.open(false); errors.Is(err, pebble.ErrDBDoesNotExist) {
		if sealed > 0 {
			return fmt.Errorf("%s is %w: its manifest is gone", s.dir, codec.ErrCorrupt)
		}
		err = s.open(true)
	}
	if err != nil {
		return err
	}
	version, _, err := get[uint64](s, versionKey)
	if err != nil {
		return err
	} else if err := codec.CheckVersion(version, formatVersion); err != nil {
		return fmt.Errorf("%s: %w", s.dir, err)
	}
	if s.commits, _, err = get[uint64](s, commitsKey); err == nil && s.commits < sealed {
		err = fmt.Errorf("%s is %w: its manifest shows %d of its %d changes", s.dir, codec.ErrCorrupt, s.commits, sealed)
	}
	return err
}

// explain adds the remedy to an error that tells of damage.
func explain(err error) error {
	if err = disk.Classify(err); errors.Is(err, codec.ErrCorrupt) {
		return damage{err}
	}
	return err
}

// damage is not of the class codec.ErrCorrupt, lest a stage blame the spool file in hand.
type damage struct{ cause error }

func (d damage) Error() string {
	return d.cause.Error() + "; bring back a backup with: arcontrol restore --force FILE"
}

func (s *store) open(writable bool) (err error) {
	options := disk.PebbleOptions(s.disk)
	options.ReadOnly, options.DisableTableStats = !writable, true
	// A small first level, so that small commits do not rewrite a large database.
	options.MemTableSize, options.CacheSize, options.LBaseMaxBytes = 256<<10, 16<<20, 2<<20
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	if s.db, err = disk.OpenStore(s.disk, s.dir, options); err != nil {
		return err
	}
	s.batch, s.writable = s.db.NewIndexedBatch(), writable
	return nil
}

func (s *store) close() error {
	db := s.db
	if s.db = nil; db == nil {
		return nil
	}
	return explain(db.Close())
}

// commit makes what was written durable; the store stays in use.
func (s *store) commit() error {
	if s.batch.Empty() {
		return nil
	}
	// Pebble never merges tables that do not overlap. With this key in each, they all do, and cannot pile up.
	s.commits++
	if err := errors.Join(put(s, versionKey, formatVersion), put(s, commitsKey, s.commits)); err != nil {
		return err
	}
	changes := s.batch.Repr()
	if !s.writable {
		if err := s.close(); err != nil {
			return err
		}
		if err := s.open(true); err != nil {
			return err
		}
	}
	batch := s.db.NewBatch()
	if err := batch.SetRepr(changes); err != nil {
		return err
	}
	if err := s.db.Commit(batch); err != nil {
		return explain(err)
	}
	s.batch = s.db.NewIndexedBatch()
	s.seal()
	return nil
}

// decode takes a fraction of encoding/json's time, which counts since most runs read every site's record.
func decode[T any](key, data []byte) (value T, err error) {
	if err := quickjson.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%w: the record %q: %w", codec.ErrCorrupt, key, err)
	}
	return value, nil
}

// raw gives a key's value, or nil if it is absent.
func (s *store) raw(key string) ([]byte, error) {
	data, closer, err := s.batch.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, explain(err)
	}
	defer closer.Close()
	return append([]byte{}, data...), nil
}

func get[T any](s *store, key string) (value T, found bool, err error) {
	data, err := s.raw(key)
	if data == nil {
		return value, false, err
	}
	value, err = decode[T]([]byte(key), data)
	return value, true, err
}

func (s *store) set(key string, data []byte) error { return s.batch.Set([]byte(key), data, nil) }

func put[T any](s *store, key string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.set(key, data)
}

func (s *store) remove(keys ...string) (err error) {
	for _, key := range keys {
		err = errors.Join(err, s.batch.Delete([]byte(key), nil))
	}
	return err
}

// each visits the keys with a prefix, less that prefix, in order, until visit says false. The prefix ends in a slash.
func (s *store) each(prefix string, visit func(rest, value []byte) (more bool, err error)) error {
	return s.eachFrom(prefix, "", visit)
}

// eachFrom is each for the keys from prefix+first on.
func (s *store) eachFrom(prefix, first string, visit func(rest, value []byte) (more bool, err error)) error {
	keys, err := s.batch.NewIter(&pebble.IterOptions{LowerBound: []byte(prefix + first), UpperBound: []byte(prefix[:len(prefix)-1] + "0")})
	if err != nil {
		return err
	}
	for more := keys.First(); more && err == nil; more = more && keys.Next() {
		var value []byte
		if value, err = keys.ValueAndErr(); err == nil {
			more, err = visit(keys.Key()[len(prefix):], value)
		}
	}
	return cmp.Or(explain(keys.Close()), err)
}

// scan gives the values of the keys with a prefix, in the keys' order.
func scan[T any](s *store, prefix string) (values []T, err error) {
	err = s.each(prefix, func(rest, data []byte) (bool, error) {
		value, err := decode[T](append([]byte(prefix), rest...), data)
		values = append(values, value)
		return true, err
	})
	return values, err
}

// times gives the keys with a prefix, less that prefix, whose values are times.
func times[K ~string](s *store, prefix string) (map[K]time.Time, error) {
	all := map[K]time.Time{}
	err := s.each(prefix, func(rest, data []byte) (more bool, err error) {
		all[K(rest)], err = decode[time.Time](rest, data)
		return true, err
	})
	return all, err
}
