package faults

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
	"webindex/pkg/peer"
	"webindex/pkg/pipeline/merge"
	"webindex/pkg/pipeline/parse"
	"webindex/pkg/pipeline/retrieve"
	"webindex/pkg/pipeline/update"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// machine runs the stages in this process, as the programs do, on a home with any disk.
type machine struct {
	home *home.Home

	mu       sync.Mutex
	problems []error
}

func newMachine(h *home.Home, d disk.Disk) *machine {
	own := *h
	own.Disk = d
	return &machine{home: &own}
}

var quiet = slog.New(slog.DiscardHandler)

func (m *machine) problem(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.problems = append(m.problems, err)
}

type stage func(*machine, context.Context, spool.Spool) error

// run goes on after a stage has failed, as cron does.
func (m *machine) run(ctx context.Context, stages ...stage) (err error) {
	for _, each := range stages {
		files, openErr := spool.Open(ctx, m.home)
		if err = errors.Join(err, openErr); openErr == nil {
			err = errors.Join(err, each(m, ctx, files), files.Close())
		}
	}
	return err
}

func add(root string) stage {
	return func(m *machine, ctx context.Context, _ spool.Spool) error {
		return hostdb.With(ctx, m.home, func(db *hostdb.Hosts) error {
			_, _, err := db.Add(site.URL(root), site.Overrides{"delay": {"0s"}})
			return err
		})
	}
}

func edit(change func(*hostdb.Host)) stage {
	return func(m *machine, ctx context.Context, _ spool.Spool) error {
		return hostdb.With(ctx, m.home, func(db *hostdb.Hosts) error {
			hosts, err := db.All()
			for _, host := range hosts {
				change(host)
				err = errors.Join(err, db.Save(host))
			}
			return err
		})
	}
}

var makeDue = edit(func(host *hostdb.Host) { host.Early = true })

func (m *machine) retrieve(ctx context.Context, files spool.Spool) error {
	return (&retrieve.Stage{Home: m.home, Spool: files, Log: quiet, Problem: m.problem, Ended: func(c retrieve.Crawled) {
		if c.Failure != "" {
			m.problem(errors.New(c.Failure))
		}
	}}).Run(ctx)
}

func (m *machine) parse(ctx context.Context, files spool.Spool) error {
	s := parse.New(m.home, files, quiet, m.problem)
	_, err := s.Pass(ctx, true)
	return errors.Join(err, s.Close())
}

func (m *machine) update(ctx context.Context, files spool.Spool) error {
	s := update.New(m.home, files, quiet, m.problem)
	_, err := s.Pass(ctx, true)
	return errors.Join(err, s.Close())
}

func (m *machine) pull(ctx context.Context, files spool.Spool) error {
	_, err := (&peer.Puller{Home: m.home, Spool: files, Dial: new(net.Dialer).DialContext, Force: true}).Pull(ctx)
	return err
}

func (m *machine) merge(ctx context.Context, files spool.Spool) error {
	_, err := (&merge.Stage{Home: m.home, Spool: files, Log: quiet, Problem: m.problem}).Run(ctx)
	return err
}

var (
	crawling  = []stage{(*machine).retrieve, (*machine).parse, (*machine).update}
	receiving = []stage{(*machine).pull, (*machine).merge, (*machine).update}
)

// searchable checks the catalog, and writes out its pages and the answers to some queries.
func (m *machine) searchable(ctx context.Context) (lines []string, err error) {
	snapshot, err := catalog.Open(m.home)
	if errors.Is(err, catalog.ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	var sites []site.Site
	for _, s := range snapshot.Sites() {
		sites = append(sites, s.Site)
		for c, err := range snapshot.Contents(s.ID) {
			if err != nil {
				return nil, err
			}
			lines = append(lines, fmt.Sprint(c.URL, " ", c.State, c.Text.Title, c.Text.Body, c.Links))
		}
	}
	for _, word := range []string{steadyWord, evenWord, oddWord, "extra"} {
		answer, err := query.NewSearcher(snapshot.Index(), sites).Search(ctx, query.Request{Text: `"` + word + `"`, Limit: 100})
		if err != nil {
			return nil, err
		}
		for _, hit := range answer.Hits {
			lines = append(lines, fmt.Sprint(word, " finds ", hit.URL))
		}
	}
	return lines, snapshot.Check(ctx)
}

// state writes out all that must be as after an undisturbed run.
func (m *machine) state(ctx context.Context) (string, error) {
	lines, err := m.searchable(ctx)
	operator := operate.Operator{Home: m.home}
	sites, sitesErr := operator.List(ctx, operate.Filter{})
	for _, s := range sites {
		lines = append(lines, fmt.Sprintln("site", s.URL, s.Status, s.Pages, "due", s.Due, "held", s.Held, "crawled", time.Since(s.LastSuccess) < time.Hour))
	}
	candidates, candidatesErr := operator.TopCandidates(ctx, operate.Offer{}, 0)
	for _, c := range candidates {
		lines = append(lines, fmt.Sprintln("candidate", c.URL, c.Sites, c.Pages))
	}
	for _, name := range leftovers(m.home.Disk, m.home.Dir) {
		lines = append(lines, "left: "+name)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), errors.Join(err, sitesErr, candidatesErr, errors.Join(m.problems...))
}

// leftovers lists what a home should not hold once its programs have run. A
// companion without its file may stay, since a sweep takes it only when it is a day old.
func leftovers(d disk.Disk, dir string) (names []string) {
	list := func(folder string) []string {
		names, _ := d.List(filepath.Join(dir, folder)) // an absent folder holds nothing
		return names
	}
	for folder, kept := range map[string][]string{
		"spool":                  {"failed", "leases", "board", ".frontier", ".excerpt", ".partial_excerpt"},
		"spool/failed":           nil,
		"db/webindex_db":         {"live", "checkpoints", "current", "scratch"},
		"db/webindex_db/scratch": nil,
	} {
		for _, name := range list(folder) {
			setAside := strings.HasPrefix(name, "replaced-") // by a restore, for the operator to delete
			if !setAside && !slices.Contains(kept, name) && !slices.Contains(kept, filepath.Ext(name)) {
				names = append(names, folder+"/"+name)
			}
		}
	}
	if checkpoints := list("db/webindex_db/checkpoints"); len(checkpoints) > 1 {
		names = append(names, fmt.Sprint("checkpoints ", checkpoints))
	}
	return names
}

// difference shows the first lines that only one of two texts has.
func difference(got, want string) string {
	var out []string
	only := func(mark, a, b string) {
		others, shown := map[string]int{}, 0
		for line := range strings.SplitSeq(b, "\n") {
			others[line]++
		}
		for line := range strings.SplitSeq(a, "\n") {
			if others[line]--; others[line] < 0 && shown < 4 {
				out, shown = append(out, fmt.Sprintf("%s %.200s", mark, line)), shown+1
			}
		}
	}
	only("unwanted:", got, want)
	only("missing: ", want, got)
	return strings.Join(out, "\n")
}
