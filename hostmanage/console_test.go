package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"webindex/pkg/session"
)

// served is a running hostmanage serve, on a home of its own.
type served struct {
	t    *testing.T
	home string
	link string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startConsole(t *testing.T) *served {
	t.Helper()
	s := &served{t: t, home: t.TempDir()}
	server := s.command("hostmanage", "serve", "--listen", ":0", "-l", "-v")
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		must(t, server.Process.Signal(syscall.SIGTERM))
		must(t, server.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	s.link = strings.TrimSpace(line[strings.Index(line, "http://"):])
	return s
}

func (s *served) command(program string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(session.Programs(s.t), program), append(args, "--home", s.home)...)
}

// run runs a program on the console's home, as cron or the operator would.
func (s *served) run(program string, args ...string) string {
	s.t.Helper()
	out, err := s.command(program, args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// send gives a request's status, the address that it ended at, and the page there.
func send(t *testing.T, client *http.Client, address string, form url.Values, header http.Header) (int, *url.URL, string) {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	must(t, err)
	for name := range header {
		request.Header.Set(name, header.Get(name))
	}
	request.Host = header.Get("Host")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, response.Request.URL, string(body)
}

func (s *served) enter() (client *http.Client, base *url.URL) {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	client = &http.Client{Jar: jar}
	status, base, _ := send(s.t, client, s.link, nil, nil)
	if status != http.StatusOK || base.RawQuery != "" {
		s.t.Fatalf("the link led to %s, with status %d", base, status)
	}
	return client, base
}

func TestConsoleAdmitsOnlyTheOperator(t *testing.T) {
	s := startConsole(t)
	operator, base := s.enter()
	root, token, _ := strings.Cut(s.link, "?token=")
	add, site := base.String()+"add", url.Values{"url": {"intruder.test"}}
	for _, test := range []struct {
		name    string
		client  *http.Client
		address string
		form    url.Values
		header  http.Header
		want    int
	}{
		{"no token", http.DefaultClient, root, nil, nil, 401},
		{"an old link", http.DefaultClient, root + "?token=" + strings.ToLower(token), nil, nil, 401},
		{"no cookie", http.DefaultClient, add, site, nil, 401},
		{"another host name", operator, s.link, nil, http.Header{"Host": {"other.test"}}, 403},
		{"a form of another site", operator, add, site, http.Header{"Sec-Fetch-Site": {"cross-site"}}, 403},
		{"a form on another port", operator, add, site, http.Header{"Sec-Fetch-Site": {"same-site"}}, 403},
		{"the same in an old browser", operator, add, site, http.Header{"Origin": {"http://127.0.0.1:1"}}, 403},
		{"a link that would add", operator, add + "?url=intruder.test", nil, nil, 200},
		{"a huge form", operator, add, url.Values{"url": {strings.Repeat("a", 1<<20)}}, nil, 400},
		{"a site that is not there", operator, base.String() + "sites/7", nil, nil, 404},
	} {
		status, _, body := send(t, test.client, test.address, test.form, test.header)
		if status != test.want || status == 401 && strings.Contains(body, base.Path) {
			t.Errorf("%s: status %d, want %d\n%s", test.name, status, test.want, body)
		}
	}
	if list := s.run("hostmanage", "list", "--json"); list != "[]\n" {
		t.Errorf("a refused request added a site: %s", list)
	}
	if cookies := operator.Jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: "/"}); len(cookies) > 0 {
		t.Errorf("another server on this machine would get %v", cookies)
	}
	send(t, operator, add, url.Values{"url": {"own.test"}}, nil)
	log, err := os.ReadFile(filepath.Join(s.home, "logs", "hostmanage.log"))
	if must(t, err); !strings.Contains(string(log), "added https://own.test/") || strings.Contains(string(log), token) {
		t.Errorf("the log should hold the action and not the token:\n%s", log)
	}
	out, _ := s.command("hostmanage", "serve", "--listen", "0.0.0.0:0").CombinedOutput()
	if !strings.Contains(string(out), "loopback only") {
		t.Errorf("on all addresses: %s", out)
	}
}

func TestConsoleSavesOnlyWhatWasChanged(t *testing.T) {
	s := startConsole(t)
	operator, base := s.enter()
	s.run("hostmanage", "add", "a.test", "--private", "--timeout", "5s", "--every", "7d")
	form := url.Values{
		"was-every": {"24h"}, "every": {"24h"}, // as it stood before the line above
		"was-delay": {"1s"}, "delay": {"3"},
		"was-exclude": {""}, "exclude": {"/a/\r\n\r\n/b/\r\n"},
		"was-private": {"true"}, "reset": {"timeout"},
	}
	status, _, body := send(t, operator, base.String()+"sites/1/settings", form, nil)
	if status != 400 || !strings.Contains(body, "is not a length of time") || !strings.Contains(body, "/b/") {
		t.Errorf("a bad delay should bring the form back as typed, but gave %d:\n%s", status, body)
	}
	form.Set("delay", "3s")
	send(t, operator, base.String()+"sites/1/settings", form, nil)
	want := `"settings":{"delay":"3s","every":"7d","exclude":["/a/","/b/"],"private":"false"}`
	if got := s.run("hostmanage", "export"); !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
