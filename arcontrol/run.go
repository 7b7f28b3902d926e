package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/meter"
	"webindex/pkg/pipeline/control"
	"webindex/pkg/program"
	"webindex/pkg/spelling"
	"webindex/pkg/spool"
)

func run(r *program.Run) error {
	var crawl []string
	for _, flag := range crawlFlags {
		if r.Bool(flag.Name) {
			crawl = append(crawl, "--"+flag.Name)
		}
	}
	sites := r.Args().Slice()
	var steps []control.Step
	for _, stage := range stages {
		if r.Bool(stage.flag) {
			steps = append(steps, stage.step)
		}
	}
	driver := newDriver(r)
	if len(steps) == 0 {
		_, err := runAll(r, driver, crawl, sites)
		return outcome(driver, err)
	}
	if r.Bool("retrieve") {
		steps[0] = steps[0].With(crawl...).With(sites...)
	} else if len(crawl)+len(sites) > 0 {
		return program.Usagef("sites, --force, --changed and --full are for crawling; add -r, or leave them out")
	}
	var err error
	for _, step := range steps {
		err = errors.Join(err, driver.Run(r.Context.Context, step))
	}
	return outcome(driver, err)
}

func newDriver(r *program.Run) *control.Driver {
	return &control.Driver{Flags: r.CommonArgs(), Stdout: os.Stdout, Stderr: os.Stderr}
}

func outcome(driver *control.Driver, err error) error {
	if status := driver.Status(); err == nil && status != program.ExitDone {
		return program.ExitStatus(status)
	}
	return err
}

// runAll runs the four stages, overlapping, and gives the number of searchable pages of the named sites, or of all.
func runAll(r *program.Run, driver *control.Driver, crawl, sites []string) (pages int, err error) {
	ctx, started := r.Context.Context, time.Now()
	if _, err := readHosts(r, sites); errors.Is(err, hostdb.ErrNoSite) {
		return 0, unknownSite(r, sites[0], err)
	} else if err != nil {
		return 0, err
	}
	files, err := spool.Open(ctx, r.Home)
	if err != nil {
		return 0, err
	}
	defer files.Close()
	sources := []control.Step{control.Retrieve.With(crawl...).With(sites...)}
	if partial, err := files.List(ctx, spool.PartialUpdate); err != nil {
		return 0, err
	} else if len(partial) > 0 {
		sources = slices.Insert(sources, 0, control.Merge)
	}
	progress := func() []spool.Progress { return progressSince(ctx, files, started) }
	if r.Terminal {
		// The programs write through the meter, so they see no terminal and draw none of their own.
		m := meter.Start(os.Stdout, progress)
		driver.Stdout, driver.Stderr = m, m
		err = driver.Overlap(ctx, sources...)
		m.Stop()
	} else {
		err = driver.Overlap(ctx, sources...)
	}
	if err != nil {
		return 0, err
	}
	return summarize(r, driver, sites, progress, time.Since(started))
}

// unknownSite takes a first argument that is a bare word for a misspelt command.
func unknownSite(r *program.Run, first string, err error) error {
	if strings.ContainsAny(first, ".:/") || r.NArg() > 1 {
		return program.Usage(err)
	}
	var commands []string
	for _, command := range r.App.VisibleCommands() {
		commands = append(commands, command.Name)
	}
	return program.Usagef("there is no command or site %q; %s", first, spelling.Suggest(first, commands))
}

func progressSince(ctx context.Context, files spool.Spool, started time.Time) []spool.Progress {
	all, _ := files.Progress(ctx) // it is only for display
	return slices.DeleteFunc(all, func(p spool.Progress) bool { return p.At.Before(started) })
}

// readHosts gives the named sites, or all.
func readHosts(r *program.Run, sites []string) (hosts []*hostdb.Host, err error) {
	err = hostdb.With(r.Context.Context, r.Home, func(db *hostdb.Hosts) error {
		if len(sites) == 0 {
			hosts, err = db.All()
			return err
		}
		for _, typed := range sites {
			host, err := db.Find(typed)
			if err != nil {
				return err
			}
			hosts = append(hosts, host)
		}
		return nil
	})
	return hosts, err
}

func summarize(r *program.Run, driver *control.Driver, sites []string, progress func() []spool.Progress, took time.Duration) (pages int, err error) {
	hosts, err := readHosts(r, sites)
	if err != nil {
		return 0, err
	}
	for _, host := range hosts {
		pages += host.Holdings.Pages
		// For a named site, exit status 0 promises that it is searchable.
		if len(sites) > 0 && host.Holdings.Pages == 0 && driver.Status() == program.ExitDone {
			r.Problem(fmt.Errorf("%s has no searchable page; see why with: hostmanage explain %s", host.Root, host.Start))
		}
	}
	fetched := 0
	for _, p := range progress() {
		if p.Stage == spool.Retrieving {
			fetched += p.Pages
		}
	}
	switch {
	case len(hosts) == 0:
		r.Summary("there is no site to crawl; add one with: hostmanage add URL")
	case fetched == 0 && !r.Bool("force") && driver.Status() == program.ExitDone:
		r.Summary("nothing was due (--force crawls anyway); %s searchable", program.Count(pages, "page"))
	default:
		r.Summary("%s fetched in %s; %s searchable", program.Count(fetched, "URL"), took.Round(100*time.Millisecond), program.Count(pages, "page"))
	}
	return pages, nil
}
