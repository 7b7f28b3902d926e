package faults

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"webindex/pkg/disk"
	"webindex/pkg/session"
)

// installation runs the real programs on one home.
type installation struct {
	t        *testing.T
	bin, dir string
	env      []string
	served   bool // servers may hold old checkpoints
	// adapt, if set, changes each command before it starts.
	adapt func(*exec.Cmd)
}

func install(t *testing.T) *installation {
	return &installation{t: t, bin: session.Programs(t), dir: filepath.Join(t.TempDir(), "home")}
}

// copied gives an installation with a copy of this one's home.
func (in *installation) copied(t *testing.T) *installation {
	twin := install(t)
	twin.env = in.env
	must(t, os.CopyFS(twin.dir, os.DirFS(in.dir)))
	return twin
}

func (in *installation) path(name string) string { return filepath.Join(in.dir, name) }

// patience is how long a program may take before it counts as hung.
const patience = 3 * time.Minute

type process struct {
	*exec.Cmd
	line           string
	stdout, stderr strings.Builder
	status         int // -1 if a signal killed it
}

// command prepares a line of words, in a process group of its own.
func (in *installation) command(line string, limit time.Duration) *process {
	ctx, cancel := context.WithTimeout(in.t.Context(), limit)
	in.t.Cleanup(cancel)
	words := strings.Fields(line)
	p := &process{Cmd: exec.CommandContext(ctx, filepath.Join(in.bin, words[0]), words[1:]...), line: line}
	p.Env = append([]string{"WEBINDEX_HOME=" + in.dir}, in.env...)
	p.Stdout, p.Stderr, p.SysProcAttr = &p.stdout, &p.stderr, &syscall.SysProcAttr{Setpgid: true}
	p.Cancel = func() error { return p.signalAll(syscall.SIGKILL) }
	if in.adapt != nil {
		in.adapt(p.Cmd)
	}
	return p
}

func (p *process) signalAll(signal syscall.Signal) error { return syscall.Kill(-p.Process.Pid, signal) }

func (p *process) String() string {
	return fmt.Sprintf("%s: exit status %d: %.1500s", p.line, p.status, p.stderr.String())
}

func (in *installation) start(line string) *process {
	in.t.Helper()
	p := in.command(line, patience)
	must(in.t, p.Start())
	return p
}

var panicked = regexp.MustCompile(`(?m)^(panic:|fatal error:|goroutine \d+)`)

// wait fails the test after a panic.
func (in *installation) wait(p *process) *process {
	in.t.Helper()
	if err := p.Wait(); err != nil {
		if _, ok := errors.AsType[*exec.ExitError](err); !ok {
			in.t.Fatalf("%s: %v", p.line, err)
		}
	}
	if p.status = p.ProcessState.ExitCode(); panicked.MatchString(p.stderr.String()) {
		in.t.Fatal(p)
	}
	return p
}

// try runs a program, which may fail but must end by itself.
func (in *installation) try(line string) *process {
	in.t.Helper()
	p := in.wait(in.start(line))
	if p.status < 0 {
		in.t.Fatalf("hung: %s", p)
	}
	return p
}

// do runs programs that must succeed in silence, and gives the last one's output.
func (in *installation) do(lines ...string) (output string) {
	in.t.Helper()
	for _, line := range lines {
		p := in.try(line)
		if output = p.stdout.String(); p.status != 0 || p.stderr.Len() > 0 {
			in.t.Fatal(p)
		}
	}
	return output
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// listen starts a server, which runs until the test ends, and gives the address that it prints.
func (in *installation) listen(line string) (p *process, address string) {
	in.t.Helper()
	p = in.command(line, 2*time.Hour)
	p.Stdout = nil
	output, err := p.StdoutPipe()
	must(in.t, err)
	must(in.t, p.Start())
	in.t.Cleanup(func() { _ = p.Wait() }) // the end of the test has killed it
	first, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		in.t.Fatal(in.wait(p))
	}
	return p, loopback.FindString(first)
}

// pullFrom pairs this installation with one that serves at address.
func (in *installation) pullFrom(from *installation, address string) {
	from.do("exchange peer add replica --share all --id " + in.do("exchange id"))
	in.do("exchange peer add origin --pull all --address " + address + " --id " + from.do("exchange id"))
}

// holds checks that the catalog is sound and has this dump, and that nothing is amiss or left over.
func (in *installation) holds(dump string) {
	in.t.Helper()
	if got := in.do("update check", "update dump"); got != dump {
		in.t.Fatalf("the catalog differs:\n%s", difference(got, dump))
	}
	if p := in.try("arcontrol status"); p.status != 0 {
		in.t.Fatalf("%s\n%s", p, p.stdout.String())
	}
	left := slices.DeleteFunc(leftovers(disk.OS, in.dir), func(name string) bool { return in.served && strings.Contains(name, "checkpoints") })
	if len(left) > 0 {
		in.t.Fatalf("left over: %v", left)
	}
}

// editions gives the dumps of undisturbed first crawls of a website's even and odd editions, and leaves it at an even one.
func editions(t *testing.T, w *website) (dumps [2]string) {
	for i := range dumps {
		dumps[i] = install(t).do(w.add(), "arcontrol", "update dump")
		w.edition.Add(1)
	}
	if dumps[0] == dumps[1] {
		t.Fatal("the editions do not differ")
	}
	return dumps
}

func (w *website) add() string    { return "hostmanage add --delay 0 " + w.root() }
func (w *website) setDue() string { return "hostmanage set --now " + w.root() }
