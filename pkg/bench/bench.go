package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/session"
)

// bench is what all suites work with.
type bench struct {
	options
	ctx   context.Context // ends with the suite, and takes its servers along
	cache string          // of Debian's packages
	work  string
	kit   peers.Kit

	present  map[*peers.Peer]bool
	versions map[string]string

	suiteDir string
	madeDirs map[string]bool // in this run
	row      string
	report   *measure.Report
}

// workMark shows that a folder is the benchmark's own, so that it may delete what is in it.
const workMark = ".webindex-bench"

func newBench(ctx context.Context, chosen options) (*bench, error) {
	if _, err := os.Stat(measure.Timer); err != nil {
		return nil, errors.New("GNU time is missing; install it with: apt-get install time")
	}
	version, err := measure.Program(program("search"), "--version").Output(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; build the programs with: make build", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	b := &bench{options: chosen, ctx: ctx, cache: filepath.Join(cache, "webindex-bench"), present: map[*peers.Peer]bool{}, madeDirs: map[string]bool{}}
	commit, _ := measure.Program("git", "describe", "--always", "--dirty").Output(ctx)
	_, version, _ = strings.Cut(version, ") ")
	b.versions = map[string]string{"webindex": strings.Join(strings.Fields(version+commit+runtime.Version()), ", ")}
	if err := b.claimWork(); err != nil {
		return nil, err
	}
	b.suiteDir = b.work
	kit, err := b.emptyDir("kit")
	if err == nil {
		b.kit, err = peers.NewKit(kit)
	}
	return b, err
}

// claimWork works below the cache by default, since /tmp may be memory, where fsync is free.
func (b *bench) claimWork() (err error) {
	if err := os.MkdirAll(b.cache, 0o750); err != nil {
		return err
	}
	if b.work = b.keep; b.keep == "" {
		b.work, err = os.MkdirTemp(b.cache, "run-")
		return err
	}
	mark := filepath.Join(b.work, workMark)
	held, _ := os.ReadDir(b.work)
	if _, err := os.Stat(mark); err != nil && len(held) > 0 {
		return fmt.Errorf("%s holds other files; give -keep a new folder", b.work)
	}
	return errors.Join(os.MkdirAll(b.work, 0o750), os.WriteFile(mark, nil, 0o640))
}

func (b *bench) close() {
	if b.keep == "" {
		_ = os.RemoveAll(b.work)
	}
}

// enter gives a suite its own folder, context and report.
func (b *bench) enter(suite string) (leave func()) {
	outer := b.ctx
	ctx, cancel := context.WithCancel(outer)
	b.ctx, b.suiteDir, b.report = ctx, filepath.Join(b.work, suite), &measure.Report{}
	return func() {
		cancel()
		measure.AwaitDaemons()
		if b.ctx = outer; b.keep == "" {
			_ = os.RemoveAll(b.suiteDir)
		}
	}
}

func (b *bench) printSetting(machine string) {
	var setting measure.Report
	for _, name := range slices.Sorted(maps.Keys(b.versions)) {
		setting.Table("program or site", "version").Add(name, b.versions[name])
	}
	setting.Notef("Machine: %s.", machine)
	setting.Notef("Figures are medians, with their range, at -runs %d. A ratio is the peer's figure over webindex's. "+
		"A peak is the resident memory of the largest process. Counts are pages, or hits for queries. A megabyte is a million bytes.", b.runs)
	setting.Print(os.Stdout, "setting")
}

// emptyDir makes a folder of the suite anew.
func (b *bench) emptyDir(name string) (string, error) {
	dir := filepath.Join(b.suiteDir, name)
	return dir, errors.Join(os.RemoveAll(dir+".made"), os.RemoveAll(dir), os.MkdirAll(dir, 0o750))
}

// made gives a folder that fill has filled: in this run or, with -reuse, in an earlier one.
func (b *bench) made(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(b.suiteDir, name)
	if _, err := os.Stat(dir + ".made"); err == nil && (b.reuse || b.madeDirs[dir]) {
		return dir, nil
	}
	log.Printf("  making %s", name)
	if _, err := b.emptyDir(name); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	b.madeDirs[dir] = true
	return dir, os.WriteFile(dir+".made", nil, 0o640)
}

// port gives a server a free port; with -reuse, the one that the kept catalogs know it by.
func (b *bench) port(server string) (port int, err error) {
	file := filepath.Join(b.suiteDir, server+".port")
	if text, err := os.ReadFile(file); err == nil && b.reuse {
		_, err = fmt.Sscan(string(text), &port)
		return port, err
	}
	port, err = measure.FreePort()
	return port, errors.Join(err, os.MkdirAll(b.suiteDir, 0o750), os.WriteFile(file, fmt.Append(nil, port), 0o640))
}

// has reports whether a peer is wanted and installed; the report names one that is missing.
func (b *bench) has(peer *peers.Peer) bool {
	if !slices.Contains(b.peers, peer) {
		return false
	}
	if _, asked := b.present[peer]; !asked {
		version, err := b.kit.Prepare(b.ctx, peer)
		if b.present[peer] = err == nil; err == nil {
			b.versions[peer.Name] = version
		} else {
			log.Printf("  %s is missing (%v); install it with: %s", peer.Name, err, peer.Install)
		}
	}
	if !b.present[peer] {
		b.report.Notef("%s is missing; install it with `%s`.", peer.Name, peer.Install)
	}
	return b.present[peer]
}

// errAbsent skips a row.
var errAbsent = errors.New("../shared/data is absent")

// data gives the path of a public file.
func data(name string) (string, error) {
	path := filepath.Join(session.Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		return "", errAbsent
	}
	return path, nil
}

// dataTable reads a public file of lines with tabs between their fields.
func dataTable(name string) (rows [][]string, err error) {
	path, err := data(name)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows, err
}

// fetch gives a package's site, and notes its version.
func (b *bench) fetch(p corpus.Package) (corpus.Site, error) {
	site, version, err := p.Fetch(b.ctx, b.cache)
	if err == nil {
		b.versions[p.Debian] = version
	}
	return site, err
}

// mirror copies those files of a site that keep accepts to a folder of the suite.
func (b *bench) mirror(name string, site corpus.Site, keep func(path string) bool) (corpus.Site, error) {
	dir, err := b.emptyDir(name)
	if err != nil {
		return site, err
	}
	return site.Mirror(dir, keep)
}

// serve starts an nginx, which ends with the suite.
func (b *bench) serve(name string, sites ...corpus.Site) (*corpus.Nginx, error) {
	version, err := measure.Program("sh", "-c", `"$0" -v 2>&1`, corpus.NginxProgram()).Output(b.ctx)
	if err != nil {
		return nil, errors.New("nginx is missing; install it with: apt-get install nginx-light")
	}
	_, b.versions["nginx"], _ = strings.Cut(strings.TrimSpace(version), "/")
	port, err := b.port(name)
	if err != nil {
		return nil, err
	}
	dir, err := b.emptyDir(name + "-nginx")
	if err != nil {
		return nil, err
	}
	return corpus.Serve(b.ctx, dir, port, sites...)
}
