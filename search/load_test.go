package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"webindex/pkg/web"
)

func TestClientsAcrossCatalogSwitches(t *testing.T) { load(t, 20, 8, 10*time.Millisecond) }

func TestClientsAcrossCatalogSwitchesSoak(t *testing.T) {
	if os.Getenv("WEBINDEX_SOAK") != "1" {
		t.Skip("set WEBINDEX_SOAK=1 for 1,000 clients across 100 switches")
	}
	load(t, 1000, 100, 0)
}

// editions says which edition of one page an answer may show.
type editions struct{ published, started atomic.Int64 }

// ask wants the 12 pages about tides, of which one carries its edition in both title and text.
func (e *editions) ask(client *http.Client, address string) error {
	oldest := e.published.Load()
	got, err := fetch(client, address)
	newest := e.started.Load()
	var result web.Result
	if err != nil || got.status != http.StatusOK || json.Unmarshal([]byte(got.body), &result) != nil {
		return fmt.Errorf("status %d, error %v: %s", got.status, err, got.body) //nolint:errorlint // err may be nil
	}
	if pages := slices.Compact(slices.Sorted(slices.Values(names(result)))); result.Total != 12 || len(pages) != 12 {
		return fmt.Errorf("%d hits: %q", result.Total, pages)
	}
	for _, hit := range result.Hits {
		edition, err := strconv.ParseInt(strings.TrimPrefix(hit.Title, "Edition "), 10, 64)
		if err == nil && edition >= oldest && edition <= newest && strings.Contains(hit.Excerpt, fmt.Sprintf("reaches %d metres", edition)) {
			return nil
		}
	}
	return fmt.Errorf("no edition from %d to %d in %s", oldest, newest, got.body)
}

func (s *server) gauge(name string) int {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(s.get(200, "metrics").body)
	if found == nil {
		s.t.Fatalf("there is no metric %s", name)
	}
	value, _ := strconv.ParseFloat(found[1], 64)
	return int(value)
}

func median(values []int) int { return slices.Sorted(slices.Values(values))[len(values)/2] }

// load has each client ask again and again on a connection of its own, while the real pipeline publishes edition after edition.
func load(t *testing.T, clients, switches int, pause time.Duration) {
	in := install(t)
	in.configure(`search.timeout = "2m"`)
	in.run("hostmanage", "add", in.urls["docs"])
	var e editions
	publish := func() {
		edition := e.started.Add(1)
		in.write(filepath.Join(in.files, "docs", "tides", "1.html"), fmt.Sprintf("<title>Edition %d</title><p>The highest tide reaches %[1]d metres.", edition))
		in.run("arcontrol", "--force")
		e.published.Store(edition)
	}
	publish()
	s := in.serve()

	var answers atomic.Int64
	var over atomic.Bool
	var connected, running sync.WaitGroup
	defer running.Wait()
	defer over.Store(true)
	started := time.Now()
	for range clients {
		connected.Add(1)
		running.Go(func() {
			client, greet := &http.Client{Transport: &http.Transport{}}, sync.OnceFunc(connected.Done)
			defer client.CloseIdleConnections()
			defer greet()
			for ; !over.Load(); time.Sleep(pause) {
				if err := e.ask(client, s.url+"api/search?q=highest&n=20"); err != nil && !over.Swap(true) {
					t.Error(err)
				}
				answers.Add(1)
				greet()
			}
		})
	}
	connected.Wait()

	var handles, heaps []int
	for i := 0; i < switches && !over.Load(); i++ {
		publish()
		handles, heaps = append(handles, s.gauge("process_open_fds")), append(heaps, s.gauge("go_memstats_next_gc_bytes"))
	}
	if t.Failed() {
		return
	}
	// The second quarter is past warming up. A checkpoint that stayed open would cost several handles at each switch.
	early, late := func(all []int) int { return median(all[switches/4 : switches/2]) }, func(all []int) int { return median(all[switches*3/4:]) }
	t.Logf("%d clients, %d switches, %d right answers in %s; file handles %d then %d; heap goal %d then %d KB; resident %d MB",
		clients, switches, answers.Load(), time.Since(started).Round(time.Second),
		early(handles), late(handles), early(heaps)>>10, late(heaps)>>10, s.gauge("process_resident_memory_bytes")>>20)
	if late(handles) > early(handles)+20 || late(heaps) > early(heaps)*5/4+16<<20 {
		t.Errorf("the server grows: handles %v, heap goals %v", handles, heaps)
	}
	over.Store(true)
	running.Wait()
	if complaints := s.stop(); complaints != "" {
		t.Errorf("search complained: %s", complaints)
	}
}
