// Package measure answers: what did this work cost, beside the peer, and is that
// good enough? It runs whole processes, takes medians and prints Markdown.
package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience bounds every command.
const patience = time.Hour

// Timer is GNU time. Linux starts a child's peak memory at that of its parent,
// so a small process has to stand between the benchmark and what it measures.
const Timer = "/usr/bin/time"

// Command is one run of a program.
type Command struct {
	Args     []string
	Dir      string
	Stdin    io.Reader
	Tolerate int  // an exit status that counts as success, beside 0
	Online   bool // it downloads packages; all others talk to loopback, and get no proxy
}

// Program is the command with these arguments.
func Program(args ...string) Command { return Command{Args: args} }

// Run gives the wall time from start to exit, the peak of the largest process, and the standard output.
func (c Command) Run(ctx context.Context) (Sample, string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	process := prepare(ctx, append([]string{Timer, "--quiet", `--format=\n%M`}, c.Args...), c.Online)
	process.Dir, process.Stdin, process.Stdout, process.Stderr = c.Dir, c.Stdin, &stdout, &stderr
	start := time.Now()
	err := process.Run()
	wall := time.Since(start)
	report := strings.TrimRight(stderr.String(), "\n")
	cut := strings.LastIndexByte(report, '\n') + 1
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == c.Tolerate {
		err = nil
	}
	if err != nil {
		return Sample{}, "", fmt.Errorf("%s: %w: %s", filepath.Base(c.Args[0]), errors.Join(err, ctx.Err()), opening(report[:cut]))
	}
	kib, err := strconv.ParseFloat(report[cut:], 64)
	cpu := process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	return Sample{Value: wall.Seconds(), CPU: cpu.Seconds(), Peak: kib * 1024}, stdout.String(), err
}

// Output is Run for a command whose cost does not matter.
func (c Command) Output(ctx context.Context) (string, error) {
	_, output, err := c.Run(ctx)
	return output, err
}

// InTurn runs commands one after another, and adds up their cost.
func InTurn(ctx context.Context, commands ...Command) (total Sample, err error) {
	for _, command := range commands {
		sample, _, err := command.Run(ctx)
		if err != nil {
			return total, err
		}
		total = total.Plus(sample)
	}
	return total, nil
}

// Together runs commands side by side, and times them until the last one ends.
func Together(ctx context.Context, commands ...Command) (total Sample, err error) {
	group, ctx := errgroup.WithContext(ctx)
	samples, start := make([]Sample, len(commands)), time.Now()
	for i, command := range commands {
		group.Go(func() (err error) {
			samples[i], _, err = command.Run(ctx)
			return err
		})
	}
	err = group.Wait()
	for _, sample := range samples {
		total = total.Plus(sample)
	}
	total.Value = time.Since(start).Seconds()
	return total, err
}

// Settle writes out what earlier work left in the page cache, so that the next fsync does not pay for it.
func Settle() { syscall.Sync() }

// prepare gives a process a group of its own, which ends with ctx.
func prepare(ctx context.Context, args []string, online bool) *exec.Cmd {
	process := exec.CommandContext(ctx, args[0], args[1:]...)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.Env = slices.DeleteFunc(append(os.Environ(), "LC_ALL=C.UTF-8"), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !online && strings.HasSuffix(strings.ToLower(name), "_proxy")
	})
	return process
}

// opening shortens a program's complaint to what fits in a message.
func opening(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	return strings.ToValidUTF8(text[:min(len(text), 600)], "")
}
