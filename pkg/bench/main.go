// Command bench measures webindex's programs beside their peers, and prints Markdown.
//
//	make bench BENCH="[flags] [SUITE | SUITE/ROW]..."
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"webindex/pkg/bench/measure"
)

// suites is all that can be measured. A new suite is a file and a line here.
var suites = []suite{
	{"sites", sitesRows},
	{"relevance", relevanceRows},
	{"scale", scaleRows},
	{"others", othersRows},
	{"exchange", exchangeRows},
	{"fleet", fleetRows},
}

// suite is a table of the output. Its rows function does no work: the rows do
// it, and what several of them need is made by the first one to ask.
type suite struct {
	name string
	rows func(*bench) []row
}

// row is what can be run alone. It adds to the bench's report, and fails if some side did not do the work.
type row struct {
	name, about string
	run         func() error
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	chosen := parseOptions()
	// A closed pipe must not end the process before it has stopped its servers and removed its folder.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, chosen, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func usage() {
	out := flag.CommandLine.Output()
	fmt.Fprintln(out, `usage: make bench BENCH="[flags] [SUITE | SUITE/ROW]..."`)
	flag.PrintDefaults()
	fmt.Fprintln(out, "\nrows, all of which run unless some are named:")
	for _, suite := range suites {
		for _, row := range suite.rows(&bench{options: defaults}) {
			fmt.Fprintf(out, "  %-22s %s\n", path.Join(suite.name, row.name), row.about)
		}
	}
}

// pick gives the rows of a suite that are named.
func pick(b *bench, s suite, names []string) []row {
	return slices.DeleteFunc(s.rows(b), func(r row) bool {
		return len(names) > 0 && !slices.Contains(names, s.name) && !slices.Contains(names, path.Join(s.name, r.name))
	})
}

func run(ctx context.Context, chosen options, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(suites, func(s suite) bool { return len(pick(&bench{options: chosen}, s, []string{name})) > 0 }) {
			return fmt.Errorf("there is no suite or row %q; -h lists them, and flags go first", name)
		}
	}
	machine := measure.Machine()
	b, err := newBench(ctx, chosen)
	if err != nil {
		return err
	}
	defer b.close()
	var failed []string
	for _, suite := range suites {
		if rows := pick(b, suite, names); len(rows) > 0 && ctx.Err() == nil {
			failed = append(failed, b.runSuite(suite.name, rows)...)
		}
	}
	b.printSetting(machine)
	if len(failed) > 0 {
		return errors.New("failed: " + strings.Join(failed, ", "))
	}
	return ctx.Err()
}

// runSuite prints a suite's report, and names the rows that failed. A missed target is no failure.
func (b *bench) runSuite(name string, rows []row) (failed []string) {
	defer b.enter(name)()
	for _, row := range rows {
		if b.ctx.Err() != nil {
			break
		}
		b.row = row.name
		start, title := time.Now(), path.Join(name, row.name)
		log.Printf("%s: %s", title, row.about)
		if err := row.run(); errors.Is(err, errAbsent) {
			b.report.Notef("Skipped %s: %v.", title, err)
		} else if err != nil {
			failed = append(failed, title)
			log.Printf("%s failed after %s: %v", title, time.Since(start).Round(time.Second), err)
			b.report.Notef("**%s failed**: %v", title, err)
		}
	}
	b.report.Print(os.Stdout, name)
	return failed
}
