// Package control runs the pipeline's real programs, one at a time or overlapping.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"webindex/pkg/program"
)

// Step is a program with its arguments.
type Step []string

// The stages.
var (
	Retrieve = Step{"retrieve"}
	Parse    = Step{"parse"}
	Merge    = Step{"exchange", "merge"}
	Update   = Step{"update"}
)

// With gives the step with more arguments.
func (s Step) With(args ...string) Step { return slices.Concat(s, args) }

// stopGrace is how long a program may take to finish the file in hand after a signal.
const stopGrace = 30 * time.Second

// Driver starts programs on one home, and gathers their exit statuses.
type Driver struct {
	Flags          []string // given to every program
	Stdout, Stderr io.Writer

	mu     sync.Mutex
	status int
}

// Status is the gravest exit status so far: wrong usage, then failure, then a partial success.
func (d *Driver) Status() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.status
}

func (d *Driver) note(status int) {
	gravity := []int{program.ExitDone, program.ExitPartial, program.ExitFailed, program.ExitUsage}
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.Index(gravity, status) > slices.Index(gravity, d.status) {
		d.status = status
	}
}

// Process is a running step.
type Process struct {
	driver  *Driver
	step    Step
	command *exec.Cmd
	input   io.Closer
	ctx     context.Context
}

// Start runs a step. When ctx ends, the program is asked to stop.
func (d *Driver) Start(ctx context.Context, step Step) (*Process, error) {
	path, err := program.Sibling(step[0])
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, path, slices.Concat(d.Flags, step[1:])...)
	command.Stdout, command.Stderr = d.Stdout, d.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = stopGrace
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", step[0], err)
	}
	return &Process{d, step, command, input, ctx}, nil
}

// Finish tells a program that follows the spool that no more will come, and waits for it.
// A program that fails has said why itself, so its status goes to the driver and is no error.
func (p *Process) Finish() error {
	_ = p.input.Close()
	return p.Wait()
}

// Wait is Finish for a program that ends by itself.
func (p *Process) Wait() error {
	err := p.command.Wait()
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status := exit.ExitCode(); status >= program.ExitFailed && status <= program.ExitPartial {
		p.driver.note(status)
		return nil
	}
	return fmt.Errorf("%s died (%s); the next run finishes its work", strings.Join(p.step, " "), exit.ProcessState)
}

// Run runs a step to its end.
func (d *Driver) Run(ctx context.Context, step Step) error {
	p, err := d.Start(ctx, step)
	if err != nil {
		return err
	}
	return p.Finish()
}

// Overlap runs the sources one after the other while parse and update follow
// them. Each follower is let go only when all that feeds it has ended, so what
// the sources wrote is searchable when Overlap returns.
func (d *Driver) Overlap(ctx context.Context, sources ...Step) error {
	update, err := d.Start(ctx, Update.With("--follow"))
	if err != nil {
		return err
	}
	parse, err := d.Start(ctx, Parse.With("--follow"))
	if err != nil {
		return errors.Join(err, update.Finish())
	}
	for _, source := range sources {
		err = errors.Join(err, d.Run(ctx, source))
	}
	return errors.Join(err, parse.Finish(), update.Finish())
}
