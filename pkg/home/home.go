// Package home answers: where are the files, and what does the configuration say?
package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"webindex/etc"
	"webindex/pkg/disk"
)

// Home is the folder that holds one installation's settings, databases, spool and logs.
type Home struct {
	Dir      string
	Disk     disk.Disk // for db/ and spool/; etc/ and logs/ are always real files
	Settings Settings
}

// Locate gives the home's absolute path: dir, else $WEBINDEX_HOME, else ~/.local/share/webindex.
func Locate(dir string) (string, error) {
	if dir == "" {
		dir = os.Getenv("WEBINDEX_HOME")
	}
	if dir == "" {
		dir = "~/.local/share/webindex"
	}
	// Neither cron's variables nor --home=~/x pass through a shell's tilde expansion.
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a home with --home DIR", err)
		}
		dir = filepath.Join(user, rest)
	}
	return filepath.Abs(dir)
}

// Open reads the settings of the home that Locate finds, and makes it on first use.
func Open(dir string) (*Home, error) {
	dir, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	h := &Home{Dir: dir, Disk: disk.OS}
	if err := h.furnish(); err != nil {
		return nil, cannotSetUp(dir, err)
	}
	h.Settings, err = readSettings(h.Etc(SettingsFile))
	return h, err
}

func cannotSetUp(dir string, err error) error {
	return fmt.Errorf("cannot set up the home %s: %w; choose a folder that you can write to with --home DIR", dir, err)
}

// Etc is the path of a file that the operator edits.
func (h *Home) Etc(name string) string { return filepath.Join(h.Dir, "etc", name) }

// DB is the path of a database.
func (h *Home) DB(name string) string { return filepath.Join(h.Dir, "db", name) }

// Spool is the folder of the spool.
func (h *Home) Spool() string { return filepath.Join(h.Dir, "spool") }

// Logs is the folder of the logs.
func (h *Home) Logs() string { return filepath.Join(h.Dir, "logs") }

// Cache is the path of a folder that may be deleted at any time.
func (h *Home) Cache(name string) string { return filepath.Join(h.Dir, "cache", name) }

// Path resolves a path that the operator gave relative to the home.
func (h *Home) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Dir, name)
}

// furnish makes db/ last: once that exists, a file missing from etc/ was deleted on purpose.
func (h *Home) furnish() error {
	if _, err := os.Stat(h.DB("")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range []string{h.Etc(""), h.Spool(), h.Logs()} {
		if err := disk.MakeFolder(disk.OS, folder); err != nil {
			return err
		}
	}
	files, err := etc.Files.ReadDir(".")
	for _, file := range files {
		err = errors.Join(err, h.install(file.Name()))
	}
	if err != nil {
		return err
	}
	return disk.MakeFolder(disk.OS, h.DB(""))
}

func (h *Home) install(name string) error {
	path := h.Etc(name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	data, err := etc.Files.ReadFile(name)
	if err == nil {
		err = disk.WriteFile(disk.OS, path, data)
	}
	if err == nil && bytes.HasPrefix(data, []byte("#!")) {
		err = os.Chmod(path, 0o755)
	}
	return err
}
