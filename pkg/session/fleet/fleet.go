// Package fleet answers: how do tests and benchmarks crawl with many machines on one?
// It runs the real programs, each in a home of its own, around a three-node JetStream cluster.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/session"
	"webindex/pkg/spool"
)

// Machine is a home, and the programs that run in it.
type Machine struct {
	bin  string
	Home *home.Home
}

// NewMachine makes a home with this settings file.
func NewMachine(bin, dir, settings string) (Machine, error) {
	h, err := home.Open(dir)
	if err == nil {
		err = os.WriteFile(h.Etc(home.SettingsFile), []byte(settings), 0o600)
	}
	if err == nil {
		h, err = home.Open(dir)
	}
	return Machine{bin, h}, err
}

func (m Machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(m.bin, program), append([]string{"--home", m.Home.Dir}, args...)...)
	command.Stderr = os.Stderr
	return command
}

// Run runs a program to its end, and gives its output.
func (m Machine) Run(ctx context.Context, program string, args ...string) (string, error) {
	output, err := m.command(ctx, program, args...).Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return string(output), err
}

// Add adds sites.
func (m Machine) Add(ctx context.Context, urls []string) error {
	list := m.Home.Etc("sites")
	if err := os.WriteFile(list, []byte(strings.Join(urls, "\n")), 0o600); err != nil {
		return err
	}
	_, err := m.Run(ctx, "hostmanage", "import", list)
	return err
}

// Catalog gives each searchable page with its text and links, in order.
func (m Machine) Catalog(ctx context.Context) ([]string, error) {
	dump, err := m.Run(ctx, "update", "dump")
	return slices.Sorted(strings.Lines(dump)), err
}

// Fleet is a cluster, the catalog's machine and workers.
type Fleet struct {
	Machine // the catalog's
	Cluster *session.Cluster
	spool   spool.Spool
	workers []*exec.Cmd
}

// Start starts the cluster and the workers, each of which is a retrieve and a parse.
// The settings must end in the table [spool], to which the cluster's URL is added.
func Start(ctx context.Context, bin, dir, settings string, workers int) (f *Fleet, err error) {
	f = &Fleet{}
	if f.Cluster, err = session.StartCluster(dir, 3, ""); err != nil {
		return nil, err
	}
	settings += fmt.Sprintf("url = %q\n", f.Cluster.URL)
	if f.Machine, err = NewMachine(bin, filepath.Join(dir, "catalog"), settings); err == nil {
		f.spool, err = spool.Open(ctx, f.Home)
	}
	for i := 0; i < workers && err == nil; i++ {
		var machine Machine
		if machine, err = NewMachine(bin, filepath.Join(dir, fmt.Sprint("worker", i)), settings); err == nil {
			retrieve, parse := machine.command(ctx, "retrieve", "--worker"), machine.command(ctx, "parse", "--worker")
			f.workers, err = append(f.workers, retrieve, parse), errors.Join(retrieve.Start(), parse.Start())
		}
	}
	if err == nil {
		err = Until(ctx, func() (bool, error) {
			shown, err := f.spool.Workers(ctx)
			return len(shown) == len(f.workers), err
		})
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// KillBusyWorker ends, by SIGKILL, a worker that has a job in hand.
func (f *Fleet) KillBusyWorker(ctx context.Context) error {
	return Until(ctx, func() (bool, error) {
		shown, err := f.spool.Workers(ctx)
		for _, worker := range shown {
			i := slices.IndexFunc(f.workers, func(c *exec.Cmd) bool { return c.Process.Pid == worker.Process })
			if worker.Stage == spool.Retrieving && worker.Busy > 0 {
				return true, errors.Join(f.workers[i].Process.Kill(), f.workers[i+1].Process.Kill())
			}
		}
		return false, err
	})
}

// Crawl queues the due sites, calls meanwhile, and returns once all that the workers fetched is searchable.
func (f *Fleet) Crawl(ctx context.Context, meanwhile func() error) error {
	update := f.command(ctx, "update", "--follow")
	input, err := update.StdinPipe()
	if err == nil {
		err = update.Start()
	}
	if err != nil {
		return err
	}
	if _, err = f.Run(ctx, "retrieve", "--queue"); err == nil {
		err = meanwhile()
	}
	for _, kind := range []spool.Kind{spool.Job, spool.Dump} {
		if err == nil {
			err = Until(ctx, func() (bool, error) {
				waiting, err := f.spool.List(ctx, kind)
				return len(waiting) == 0, err
			})
		}
	}
	return errors.Join(err, input.Close(), update.Wait())
}

// Close kills every process.
func (f *Fleet) Close() {
	for _, worker := range f.workers {
		if worker.Process != nil {
			_, _ = worker.Process.Kill(), worker.Wait()
		}
	}
	if f.spool != nil {
		_ = f.spool.Close()
	}
	f.Cluster.Close()
}

// Until waits for a condition.
func Until(ctx context.Context, holds func() (bool, error)) error {
	for {
		if ok, err := holds(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
