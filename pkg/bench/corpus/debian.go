// Package corpus answers: which real sites do we measure on, and who serves them?
package corpus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"webindex/pkg/bench/measure"
)

// Package is a Debian package that holds a site.
type Package struct {
	Name   string // the site's
	Debian string
	Folder string // below usr/share
}

// Five are the sites of the speed targets.
var Five = []Package{
	PostgreSQL,
	Python,
	{"linux", "linux-doc-6.1", "doc/linux-doc-6.1/html"},
	{"openjdk", "openjdk-17-doc", "doc/openjdk-17-jre-headless/api"},
	{"handbook", "debian-handbook", "doc/debian-handbook/html"},
}

// Packages that are asked for by name.
var (
	PostgreSQL = Package{"postgresql", "postgresql-doc-15", "doc/postgresql-doc-15/html"}
	Python     = Package{"python", "python3.11-doc", "doc/python3.11/html"}
	Django     = Package{"django", "python-django-doc", "doc/python-django-doc/html"}
	SQLite     = Package{"sqlite", "sqlite3-doc", "doc/sqlite3"}
	RManuals   = Package{"r-manuals", "r-doc-pdf", "R/doc/manual"}
)

// Fetch unpacks the package into the cache, unless it is there, and gives its site and its version.
func (p Package) Fetch(ctx context.Context, cache string) (Site, string, error) {
	dir := filepath.Join(cache, p.Debian)
	if _, err := os.Stat(dir); err != nil {
		if err := p.unpack(ctx, dir); err != nil {
			return Site{}, "", fmt.Errorf("cannot fetch %s, which needs Debian 12 and a recent apt-get update: %w", p.Debian, err)
		}
	}
	version, err := os.ReadFile(filepath.Join(dir, "version"))
	return Site{Name: p.Name, Dir: filepath.Join(dir, "usr", "share", p.Folder)}, strings.TrimSpace(string(version)), err
}

// unpack works under another name, so that a folder in the cache is always whole.
func (p Package) unpack(ctx context.Context, dir string) error {
	draft, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	const script = `apt-get download -qq "$1" && dpkg -x ./*.deb . && dpkg -f ./*.deb Version >version && rm ./*.deb`
	if _, err := (measure.Command{Args: []string{"sh", "-c", script, "sh", p.Debian}, Dir: draft, Online: true}).Output(ctx); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}
