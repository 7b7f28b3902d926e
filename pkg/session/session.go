// Package session answers: how does a test drive the real programs? It builds
// them once, and runs testscript sessions against loopback sites.
package session

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"
)

// Root is the folder of the module.
func Root() string { return root }

// root is found at start-up, while the working folder is still the tested package's.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "Makefile")); err == nil {
			break
		}
	}
	return dir
}()

// Data gives the path of a public test file in ../shared/data, and skips the test where that is absent.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("../shared/data/%s is absent", name)
	}
	return path
}

// Programs gives the folder of the built programs: $WEBINDEX_BIN, else bin/, brought up to date.
func Programs(t testing.TB) string {
	t.Helper()
	bin, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

var build = sync.OnceValues(func() (string, error) {
	if bin := os.Getenv("WEBINDEX_BIN"); bin != "" {
		return bin, nil
	}
	bin := filepath.Join(Root(), "bin")
	if err := os.MkdirAll(bin, 0o750); err != nil {
		return "", err
	}
	// Packages are tested side by side, and only the first need link.
	lock := flock.New(filepath.Join(bin, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-ldflags=-w", "-o", bin+"/", "./...")
	command.Dir, command.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w\n%s", err, output)
	}
	return bin, nil
})

// Commands are a session's own commands, by name.
type Commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// Run runs the sessions in testdata/*.txtar, with the programs on the PATH and a
// home at $WORK/home. Beside extra, a session has these commands:
//
//	serve NAME FOLDER [IP]   serves FOLDER on loopback; $NAME is its URL, without a final slash
//	unserve NAME             stops that server
//	status N PROGRAM ARG...  is exec, and wants exit status N
func Run(t *testing.T, extra Commands) {
	t.Helper()
	bin := Programs(t)
	commands := Commands{"serve": serve, "unserve": unserve, "status": status}
	for name, command := range extra {
		commands[name] = command
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: commands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("WEBINDEX_HOME", filepath.Join(env.WorkDir, "home"))
			env.Values[serversKey{}] = servers{}
			return nil
		},
	})
}

type (
	serversKey struct{}
	servers    map[string]*httptest.Server
)

func serve(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: serve NAME FOLDER [IP]")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(append(args, "127.0.0.1")[2], "0"))
	ts.Check(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: Files(ts.MkAbs(args[1]))}}
	server.Start()
	ts.Defer(server.Close)
	ts.Value(serversKey{}).(servers)[args[0]] = server
	ts.Setenv(args[0], server.URL)
}

func unserve(ts *testscript.TestScript, _ bool, args []string) {
	ts.Value(serversKey{}).(servers)[args[0]].Close()
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
