package measure

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// Daemon is a server process.
type Daemon struct {
	process *exec.Cmd
	log     string
	ended   chan struct{}
}

var daemons sync.WaitGroup

// AwaitDaemons waits for the servers whose context has ended, so that none outlives the benchmark.
func AwaitDaemons() { daemons.Wait() }

// FreePort gives a port on which nothing listens on loopback.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Start runs a server with its output in the file log, and waits until it accepts connections at address.
func Start(ctx context.Context, address, log string, args ...string) (*Daemon, error) {
	output, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	d := &Daemon{process: prepare(ctx, args, false), log: log, ended: make(chan struct{})}
	d.process.Stdout, d.process.Stderr = output, output
	if err := d.process.Start(); err != nil {
		return nil, err
	}
	daemons.Go(func() {
		_ = d.process.Wait()
		close(d.ended)
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		select {
		case <-d.ended:
			return nil, fmt.Errorf("%s ended: %s", filepath.Base(args[0]), opening(d.Output()))
		case <-time.After(20 * time.Millisecond):
		}
		if connection, err := net.Dial("tcp", address); err == nil {
			return d, connection.Close()
		}
	}
	d.Stop()
	return nil, fmt.Errorf("%s does not listen on %s: %s", filepath.Base(args[0]), address, opening(d.Output()))
}

// Output is what the server has printed so far.
func (d *Daemon) Output() string {
	output, _ := os.ReadFile(d.log)
	return string(output)
}

// Peak is the most memory that the running server has held, in bytes.
func (d *Daemon) Peak() (float64, error) {
	return procBytes(fmt.Sprintf("/proc/%d/status", d.process.Process.Pid), "VmHWM")
}

// Stop asks the server to end, and insists after ten seconds.
func (d *Daemon) Stop() {
	_ = d.process.Process.Signal(syscall.SIGTERM)
	select {
	case <-d.ended:
	case <-time.After(10 * time.Second):
		_ = d.process.Cancel()
		<-d.ended
	}
}
