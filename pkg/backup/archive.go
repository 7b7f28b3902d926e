// Package backup answers: how does a home get into one file, and back?
package backup

// A backup is a tar archive in gzip, whose checksum covers all of it. Its first
// entry, webindex-backup, is a Label in JSON. The others are plain files under
// their paths in the home: all of etc/, and of db/ the small databases, the
// query counts, and the catalog's current checkpoint with its pointer.

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"webindex/pkg/codec"
)

const (
	formatVersion = 1
	labelName     = "webindex-backup"
	maxLabel      = 1 << 16
)

// Label says what a backup holds.
type Label struct {
	Version uint64    `json:"version"`
	Made    time.Time `json:"made"`
	Sites   int       `json:"sites"` // in the catalog
	Pages   int       `json:"pages"`
}

// ErrNoBackup means that a file does not start as a backup does.
var ErrNoBackup = errors.New("not a backup made by arcontrol backup, or damaged at its start")

type archiveWriter struct {
	ctx  context.Context
	zip  *gzip.Writer
	tar  *tar.Writer
	made time.Time
}

func newArchiveWriter(ctx context.Context, w io.Writer, label Label) (*archiveWriter, error) {
	zip, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(label)
	if err != nil {
		return nil, err
	}
	a := &archiveWriter{ctx, zip, tar.NewWriter(zip), label.Made}
	return a, a.addBytes(labelName, data)
}

func (a *archiveWriter) addBytes(name string, data []byte) error {
	return a.add(name, 0o640, int64(len(data)), bytes.NewReader(data))
}

func (a *archiveWriter) add(name string, mode fs.FileMode, size int64, content io.Reader) error {
	if err := a.tar.WriteHeader(&tar.Header{Name: name, Mode: int64(mode.Perm()), Size: size, ModTime: a.made}); err != nil {
		return err
	}
	_, err := io.CopyN(a.tar, stoppable{a.ctx, content}, size)
	return err
}

func (a *archiveWriter) close() error {
	if err := a.tar.Close(); err != nil {
		return err
	}
	return a.zip.Close()
}

type stoppable struct {
	ctx context.Context
	io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.Reader.Read(p)
}

// damageReader gives the errors of decompression the class codec.ErrCorrupt.
type damageReader struct{ io.Reader }

func (d damageReader) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	return n, asDamage(err)
}

func asDamage(err error) error {
	_, ofFile := errors.AsType[*fs.PathError](err)
	if err == nil || ofFile || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || errors.Is(err, codec.ErrCorrupt) {
		return err
	}
	return fmt.Errorf("%w: %w", codec.ErrCorrupt, err)
}

type archiveReader struct {
	Label
	stream io.Reader
	tar    *tar.Reader
}

func newArchiveReader(r io.Reader) (*archiveReader, error) {
	zip, err := gzip.NewReader(r)
	if _, ofFile := errors.AsType[*fs.PathError](err); ofFile {
		return nil, err
	} else if err != nil {
		return nil, ErrNoBackup
	}
	a := &archiveReader{stream: damageReader{zip}}
	a.tar = tar.NewReader(a.stream)
	if header, err := a.tar.Next(); err != nil || header.Name != labelName || json.NewDecoder(io.LimitReader(a.tar, maxLabel)).Decode(&a.Label) != nil {
		return nil, ErrNoBackup
	}
	return a, nil
}

// each visits the files, and then checks the checksum: until it returns, what visit was given may be damaged.
func (a *archiveReader) each(visit func(name string, mode fs.FileMode, content io.Reader) error) error {
	// The checksum tells a later version from a flipped bit in its number.
	newer := codec.CheckVersion(a.Version, formatVersion)
	for newer == nil {
		header, err := a.tar.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return asDamage(err)
		}
		name := header.Name
		if header.Typeflag != tar.TypeReg || name != filepath.Clean(name) || !strings.HasPrefix(name, "etc/") && !strings.HasPrefix(name, "db/") {
			return fmt.Errorf("%w: it holds %q, which is no file of etc/ or db/", codec.ErrCorrupt, name)
		}
		if err := visit(name, fs.FileMode(header.Mode).Perm(), damageReader{a.tar}); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.Discard, a.stream); err != nil {
		return err
	}
	return newer
}
