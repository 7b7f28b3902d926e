package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"webindex/pkg/session"
	"webindex/pkg/web"
)

func TestSessions(t *testing.T) { session.Run(t, nil) }

// installation is a home, with the sites of testdata/sites.archive on loopback.
type installation struct {
	t     *testing.T
	home  string
	files string            // a folder for each site
	urls  map[string]string // of each site, without the final slash
}

func install(t *testing.T) *installation {
	t.Parallel()
	in := &installation{t: t, home: t.TempDir(), files: t.TempDir(), urls: map[string]string{}}
	archive, err := txtar.ParseFile("testdata/sites.archive")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		in.write(filepath.Join(in.files, file.Name), string(file.Data))
		if name, _, _ := strings.Cut(file.Name, "/"); in.urls[name] == "" {
			server := httptest.NewServer(session.Files(filepath.Join(in.files, name)))
			t.Cleanup(server.Close)
			in.urls[name] = strings.Replace(server.URL, "127.0.0.1", name+".test", 1)
		}
	}
	in.configure("")
	return in
}

// crawled is an installation whose catalog holds docs, club and the private site staff.
func crawled(t *testing.T) *installation {
	in := install(t)
	in.run("hostmanage", "add", in.urls["docs"])
	in.run("hostmanage", "add", in.urls["club"])
	in.run("hostmanage", "add", in.urls["staff"], "--private")
	in.run("arcontrol")
	return in
}

func (in *installation) write(path, content string) {
	in.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		in.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		in.t.Fatal(err)
	}
}

// expand replaces $docs and the like with the sites' URLs.
func (in *installation) expand(text string) string {
	return os.Expand(text, func(name string) string { return in.urls[name] })
}

func (in *installation) configure(settings string) {
	settings = in.expand(settings) + "\n[site]\ndelay = 0\n[crawl.hosts]\n"
	for name := range in.urls {
		settings += fmt.Sprintf("\"%s.test\" = \"127.0.0.1\"\n", name)
	}
	in.write(filepath.Join(in.home, "etc", "webindex.toml"), settings)
}

func (in *installation) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(session.Programs(in.t), name), args...)
	command.Env = []string{"WEBINDEX_HOME=" + in.home}
	return command
}

func (in *installation) run(name string, args ...string) string {
	in.t.Helper()
	output, err := in.command(name, args...).CombinedOutput()
	if err != nil {
		in.t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

// server is a running search --listen.
type server struct {
	t   *testing.T
	url string // with the final slash
	// stop ends it as an operator would, and gives what it wrote to standard error.
	stop func() string
}

func (in *installation) serve() *server {
	in.t.Helper()
	var complaints bytes.Buffer
	command := in.command("search", "--listen", ":0")
	command.Stderr = &complaints
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		in.t.Fatal(err)
	}
	s := &server{t: in.t, stop: sync.OnceValue(func() string {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil {
			in.t.Errorf("search did not stop cleanly: %v\n%s", err, &complaints)
		}
		return complaints.String()
	})}
	in.t.Cleanup(func() { s.stop() })
	line, _ := bufio.NewReader(output).ReadString('\n')
	if s.url = strings.TrimSpace(strings.TrimPrefix(line, "serving search at ")); !strings.HasPrefix(s.url, "http://127.0.0.1:") {
		in.t.Fatalf("search printed %q, and %q", line, s.stop())
	}
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

func fetch(client *http.Client, address string, headers ...string) (reply, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return reply{}, err
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body)}, err
}

// get takes headers as names and values in turn, and wants this status.
func (s *server) get(status int, path string, headers ...string) reply {
	s.t.Helper()
	got, err := fetch(http.DefaultClient, s.url+path, headers...)
	if err != nil || got.status != status {
		s.t.Fatalf("%.100s: status %d, want %d; error %v\n%s", path, got.status, status, err, got.body)
	}
	return got
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func (s *server) search(path string, headers ...string) web.Result {
	s.t.Helper()
	return decode[web.Result](s.t, s.get(http.StatusOK, path, headers...).body)
}

// wantHits wants these pages in any order, each written as its site's name and its path: "docs/a.html".
func (s *server) wantHits(path string, want []string, headers ...string) {
	s.t.Helper()
	result := s.search(path, headers...)
	if got := slices.Sorted(slices.Values(names(result))); !slices.Equal(got, want) || result.Total != len(want) {
		s.t.Errorf("%s %q: %d hits %q, want %q", path, headers, result.Total, got, want)
	}
}

func names(result web.Result) (names []string) {
	for _, hit := range result.Hits {
		names = append(names, strings.TrimSuffix(hit.URL.Hostname(), ".test")+hit.URL.Target())
	}
	return names
}

func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

var escape = url.QueryEscape
