package corpus

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"

	"webindex/pkg/bench/measure"
)

//go:embed nginx.conf
var nginxConf string

// Nginx serves sites, each on a loopback address of its own.
type Nginx struct {
	Sites  []Site // with their URLs
	dir    string
	conf   configuration
	daemon *measure.Daemon
}

type configuration struct {
	Root   bool // as root, nginx would otherwise read as nobody
	Logged bool
	Status string
	Roots  []root
}

type root struct{ Address, Dir string }

// NginxProgram is nginx on the PATH, or else where Debian puts it.
func NginxProgram() string {
	path, _ := exec.LookPath("nginx")
	return cmp.Or(path, "/usr/sbin/nginx")
}

// Serve starts nginx on a port, with its own files in dir.
func Serve(ctx context.Context, dir string, port int, sites ...Site) (*Nginx, error) {
	n := &Nginx{dir: dir, conf: configuration{Root: os.Geteuid() == 0, Status: fmt.Sprintf("127.0.0.1:%d", port)}}
	for i, site := range sites {
		address := fmt.Sprintf("127.0.2.%d:%d", i+1, port)
		site.URL = "http://" + address + "/"
		n.Sites, n.conf.Roots = append(n.Sites, site), append(n.conf.Roots, root{address, site.Dir})
	}
	return n, n.start(ctx, false)
}

func (n *Nginx) start(ctx context.Context, logged bool) (err error) {
	n.Stop()
	n.conf.Logged = logged
	var conf bytes.Buffer
	if err := template.Must(template.New("").Parse(nginxConf)).Execute(&conf, n.conf); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(n.dir, "nginx.conf"), conf.Bytes(), 0o640); err != nil {
		return err
	}
	n.daemon, err = measure.Start(ctx, n.conf.Status, filepath.Join(n.dir, "nginx.log"), NginxProgram(), "-p", n.dir, "-c", "nginx.conf", "-e", "stderr")
	return err
}

// URLs gives each site's.
func (n *Nginx) URLs() (urls []string) {
	for _, site := range n.Sites {
		urls = append(urls, site.URL)
	}
	return urls
}

// Stop ends nginx.
func (n *Nginx) Stop() {
	if n.daemon != nil {
		n.daemon.Stop()
	}
}

// Counted runs a crawl, and sets its count to the requests that nginx answered meanwhile.
func (n *Nginx) Counted(crawl func() (measure.Sample, error)) (measure.Sample, error) {
	before, err := n.requests()
	if err != nil {
		return measure.Sample{}, err
	}
	sample, err := crawl()
	if err != nil {
		return sample, err
	}
	after, err := n.requests()
	sample.Count = after - before - 1
	return sample, err
}

func (n *Nginx) requests() (int, error) {
	response, err := http.Get("http://" + n.conf.Status)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	status, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	var other, requests int
	_, err = fmt.Sscanf(string(status), "Active connections: %d\nserver accepts handled requests\n %d %d %d", &other, &other, &other, &requests)
	return requests, err
}

// Answer is a line of the access log.
type Answer struct {
	URL, Type, ETag string
	Status, Bytes   int
}

// Logged runs a crawl with the access log on, which it is not for timings, and gives the log.
func (n *Nginx) Logged(ctx context.Context, crawl func() error) ([]Answer, error) {
	file := filepath.Join(n.dir, "access.log")
	if err := errors.Join(os.RemoveAll(file), n.start(ctx, true)); err != nil {
		return nil, err
	}
	if err := errors.Join(crawl(), n.start(ctx, false)); err != nil {
		return nil, err
	}
	return ReadJSONLines[Answer](file)
}

// ReadJSONLines reads a file that has a JSON value on each line.
func ReadJSONLines[T any](file string) ([]T, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		values = append(values, value)
	}
	return values, nil
}
