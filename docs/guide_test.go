package docs

import (
	"bufio"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"webindex/pkg/session"
)

func rootFS() fs.FS { return os.DirFS(session.Root()) }

const example = "https://docs.example.org/"

// exampleSite stands in for the site that the docs name.
func exampleSite(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write([]byte("<html><title>Reliability</title><p>The write-ahead log survives a crash."))
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// shell runs a script in dir, with a home of its own.
func shell(t *testing.T, dir, script string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir, command.Stderr = dir, t.Output()
	command.Env = append(os.Environ(), "WEBINDEX_HOME="+t.TempDir(), "PATH="+session.Programs(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return command
}

func TestGuide(t *testing.T) {
	var script string
	url := exampleSite(t)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, Files, "getting-started.md"), -1) {
		script += strings.ReplaceAll(block[1], example, url)
	}
	output, err := shell(t, t.TempDir(), script).Output()
	for _, want := range []string{"Reliability", `"total": 1`, "indexed"} {
		if err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("the guide gives no %q: %v\n%s", want, err, output)
		}
	}
}

// serves runs a command that ends in serving search, asks it for query, and stops it as Ctrl-C does.
func serves(t *testing.T, command *exec.Cmd, query string) {
	t.Helper()
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Setpgid = true
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = syscall.Kill(-command.Process.Pid, syscall.SIGINT), command.Wait() }()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		address := regexp.MustCompile(`^search is at (\S+)`).FindStringSubmatch(lines.Text())
		if address == nil {
			continue
		}
		response, err := http.Get(address[1] + "api/search?q=" + query)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		var answer struct{ Total int }
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Total == 0 {
			t.Errorf("no hit for %s: %v", query, err)
		}
		return
	}
	t.Errorf("%s never served", command.Args)
}

// make is told that the programs are built already, since other tests are running them.
func TestReadme(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^make run.*`).FindAllString(read(t, rootFS(), "README.md"), -1)
	if len(commands) != 2 {
		t.Fatalf("the README has the commands %q", commands)
	}
	dir := t.TempDir()
	if err := os.Symlink(session.Programs(t), filepath.Join(dir, "bin")); err != nil {
		t.Fatal(err)
	}
	for _, line := range commands {
		line = strings.Replace(line, "make", "exec make -o build -f '"+filepath.Join(session.Root(), "Makefile")+"'", 1)
		serves(t, shell(t, dir, strings.ReplaceAll(line, example, exampleSite(t))), "log")
	}
}
