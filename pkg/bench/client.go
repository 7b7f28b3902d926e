package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"webindex/pkg/bench/measure"
)

// server is one of webindex's programs as it listens, and one client of it.
type server struct {
	*measure.Daemon
	url    string // without a final slash
	client http.Client
}

// listen runs a program with --listen on a free port.
func (in installation) listen(name string, args ...string) (*server, error) {
	port, err := measure.FreePort()
	if err != nil {
		return nil, err
	}
	address := "127.0.0.1:" + strconv.Itoa(port)
	command := in.command(name, append(args, "--listen", address)...)
	daemon, err := measure.Start(in.ctx, address, filepath.Join(in.dir, "logs", name+".out"), command.Args...)
	cookies, _ := cookiejar.New(nil)
	return &server{daemon, "http://" + address, http.Client{Jar: cookies, Timeout: time.Minute}}, err
}

// get gives the body at a path, and the seconds until its last byte.
func (s *server) get(path string) ([]byte, float64, error) {
	start := time.Now()
	response, err := s.client.Get(s.url + path)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.200s", path, response.Status, body)
	}
	return body, time.Since(start).Seconds(), err
}

// search asks for the top 10 with their passages.
func (s *server) search(query string, parameters ...string) (found answer, seconds float64, err error) {
	body, seconds, err := s.get("/api/search?n=10&q=" + url.QueryEscape(query) + strings.Join(parameters, ""))
	if err == nil {
		err = json.Unmarshal(body, &found)
	}
	return found, seconds, err
}

// suggest asks for completions, which come as OpenSearch has them: the query, then their list.
func (s *server) suggest(query string) (suggestions []string, seconds float64, err error) {
	body, seconds, err := s.get("/api/suggest?q=" + url.QueryEscape(query))
	if err == nil {
		err = json.Unmarshal(body, &[2]any{&query, &suggestions})
	}
	return suggestions, seconds, err
}

// latencies are the times of many requests, and how many of them found something.
type latencies struct {
	seconds  []float64
	answered int
}

func (l *latencies) note(seconds float64, hits int) {
	l.seconds = append(l.seconds, seconds)
	l.answered += min(hits, 1)
}

// addLatencies reports the median, the 99th percentile with its target, and the slowest.
func (b *bench) addLatencies(what string, s *server, l latencies, target measure.Target) error {
	if l.answered == 0 || l.answered < len(l.seconds)/2 {
		return fmt.Errorf("%s: only %d of %d requests found anything", what, l.answered, len(l.seconds))
	}
	peak, err := s.Peak()
	b.figure(what+", median", measure.Seconds, measure.Percentile(l.seconds, 50), measure.Target{})
	p99 := measure.Sample{Value: measure.Percentile(l.seconds, 99), Peak: peak, Count: len(l.seconds)}
	b.add(measure.Line{Work: what + ", p99", Unit: measure.Seconds, Ours: measure.Single("webindex", p99), Target: target})
	b.figure(what+", slowest", measure.Seconds, measure.Percentile(l.seconds, 100), measure.Target{})
	return err
}
