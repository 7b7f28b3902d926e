// Package peers answers: how does each other crawler, indexer and search engine do the same work?
package peers

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"webindex/pkg/bench/measure"
)

//go:embed drivers
var drivers embed.FS

// Peer is a program to measure against.
type Peer struct {
	Name    string
	Install string // the command that installs it
	// probe makes the peer ready, and prints its version before any other number with a dot.
	probe func(context.Context, Kit) (string, error)
}

// The peers, which must be installed.
var (
	Wget2     = &Peer{"wget2", "apt-get install wget2", prints("wget2", "--version")}
	Sphinx    = &Peer{"Sphinx", "apt-get install sphinxsearch", prints("sh", "-c", "indexer | grep Sphinx")}
	Lucene    = &Peer{"Lucene", "apt-get install default-jdk-headless liblucene8-java libjsoup-java", compileLucene}
	Xapian    = &Peer{"Xapian", "apt-get install xapian-omega python3-xapian", prints("sh", "-c", "omindex --version && "+python+" -c 'import xapian'")}
	Pagefind  = &Peer{"Pagefind", "npm install --global pagefind", prints("pagefind", "--version")}
	Pdftotext = &Peer{"pdftotext", "apt-get install poppler-utils", prints("sh", "-c", "pdftotext -v 2>&1")}
	Rsync     = &Peer{"rsync", "apt-get install rsync", prints("rsync", "--version")}

	All = []*Peer{Wget2, Sphinx, Lucene, Xapian, Pagefind, Pdftotext, Rsync}
)

// Kit is the folder that holds the peers' drivers, ready to run.
type Kit struct{ dir string }

// NewKit lays the drivers out in an empty folder.
func NewKit(dir string) (Kit, error) { return Kit{dir}, os.CopyFS(dir, drivers) }

func (k Kit) driver(name string) string { return filepath.Join(k.dir, "drivers", name) }

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

// Prepare makes a peer ready and gives its version; it fails if the peer is missing.
func (k Kit) Prepare(ctx context.Context, peer *Peer) (string, error) {
	output, err := peer.probe(ctx, k)
	return versionNumber.FindString(output), err
}

func prints(args ...string) func(context.Context, Kit) (string, error) {
	return func(ctx context.Context, _ Kit) (string, error) { return measure.Program(args...).Output(ctx) }
}

// counted runs a command that reports how many pages it did, as the pattern's first group.
func counted(ctx context.Context, command measure.Command, pattern string) (measure.Sample, error) {
	sample, output, err := command.Run(ctx)
	if err != nil {
		return sample, err
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		return sample, errors.New("reported no count of pages: " + output)
	}
	_, err = fmt.Sscan(match[1], &sample.Count)
	return sample, err
}

// ownCount is how this project's drivers report their pages.
const ownCount = `(\d+) pages`

func lines(items []string) *strings.Reader {
	return strings.NewReader(strings.Join(items, "\n") + "\n")
}
