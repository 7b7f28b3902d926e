package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// ordeal kills the programs of a home that crawls a site, and of one that pulls it from there.
type ordeal struct {
	t               *testing.T
	site            *website
	dumps           [2]string
	origin, replica *installation
	address         string // of the origin's exchange serve
	random          *rand.Rand

	takes map[string]time.Duration // each line's time when it last ran to its end
	kills map[string]int
}

func (o *ordeal) dump() string { return o.dumps[o.site.edition.Load()%2] }

// kill runs a line, and kills it and its children at some instant of its usual time. The first run only takes that time.
func (o *ordeal) kill(in *installation, name, line string) {
	began, p := time.Now(), in.start(line)
	if usual, known := o.takes[name]; known {
		defer time.AfterFunc(time.Duration(o.random.Int64N(int64(usual))), func() { _ = p.signalAll(syscall.SIGKILL) }).Stop()
	}
	switch in.wait(p).status {
	case -1:
		o.kills[name]++
	case 0:
		o.takes[name] = time.Since(began)
	default:
		o.t.Fatal(p)
	}
}

// crawl kills the last of some steps, in a first crawl or in a re-crawl of a new edition.
func (o *ordeal) crawl(first bool, steps ...string) func() {
	return func() {
		in, name := o.origin, steps[len(steps)-1]
		if first {
			in, name = install(o.t), name+", first crawl"
			defer os.RemoveAll(in.dir)
			in.do(o.site.add())
		} else {
			o.site.edition.Add(1)
			in.do(o.site.setDue())
		}
		in.do(steps[:len(steps)-1]...)
		o.kill(in, name, steps[len(steps)-1])
		in.do("arcontrol")
		in.holds(o.dump())
	}
}

// receive kills one program on the way of a new edition to the replica.
func (o *ordeal) receive(disturb func()) func() {
	return func() {
		o.origin.do("update")
		for held := o.replica.do("update dump"); held == o.dump(); {
			o.site.edition.Add(1)
			o.origin.do("arcontrol --force")
		}
		disturb()
		o.replica.do("exchange pull --force", "arcontrol -P -u")
		o.replica.holds(o.dump())
	}
}

func (o *ordeal) killServe() {
	server, address := o.origin.listen("exchange serve --listen 127.0.0.1:0")
	o.replica.do("exchange peer set origin --address " + address)
	pull := o.replica.start("exchange pull --force")
	time.Sleep(time.Duration(o.random.Int64N(int64(o.takes["exchange pull"]) + 1)))
	must(o.t, server.signalAll(syscall.SIGKILL))
	if o.replica.wait(pull).status != 0 { // else it came too late to cut the transfer
		o.kills["exchange serve"]++
	}
	o.replica.do("exchange peer set origin --address " + o.address)
}

// alone kills a program that changes no page, and runs it again.
func (o *ordeal) alone(name, line string) func() {
	return func() {
		o.kill(o.origin, name, line)
		o.origin.do(line, "update")
		o.origin.holds(o.dump())
	}
}

// addAndPromote kills the programs that change the small databases, in a home that never crawls.
func (o *ordeal) addAndPromote() {
	in := o.origin.copied(o.t)
	defer os.RemoveAll(in.dir)
	undisturbed := o.origin.copied(o.t)
	defer os.RemoveAll(undisturbed.dir)
	for _, line := range []string{"hostmanage add http://added.test/", "externurls -n 0"} {
		o.kill(in, strings.Fields(line)[0], line)
		in.do(line)
		undisturbed.do(line)
	}
	if got, want := in.sites(), undisturbed.sites(); !slices.Equal(got, want) || len(want) < 3 {
		o.t.Fatalf("the sites are %v, want %v", got, want)
	}
}

type listed struct {
	URL, Status string
	Pages       int
}

func (in *installation) sites() (sites []listed) {
	must(in.t, json.Unmarshal([]byte(in.do("hostmanage list --json")), &sites))
	return sites
}

// backUpAndRestore wants a killed restore to leave the old home or the new one, keys and all.
func (o *ordeal) backUpAndRestore() {
	folder := o.t.TempDir()
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "backup.tar.gz")
	o.origin.do("arcontrol backup " + file)
	o.kill(o.origin, "arcontrol backup", "arcontrol backup "+file)
	in := o.replica.copied(o.t)
	defer os.RemoveAll(in.dir)
	state := func(in *installation) string {
		return in.do("exchange id") + in.do("update dump") + fmt.Sprint(in.sites())
	}
	old := state(in)
	o.kill(in, "arcontrol restore", "arcontrol restore --force "+file)
	if got := state(in); got != old && got != state(o.origin) {
		o.t.Fatalf("a killed restore left a mixture:\n%s", difference(got, old))
	}
	in.do("arcontrol restore --force "+file, "update")
	in.holds(o.dump())
	o.origin.do("arcontrol backup " + file)
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		o.t.Fatalf("backups left %v", files)
	}
}

// ask gives the pages that a search server finds.
func ask(ctx context.Context, address, query string) (urls []string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/api/search?n=100&q="+url.QueryEscape(query), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct{ Hits []struct{ URL string } }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %w", response.Status, err)
	}
	for _, hit := range answer.Hits {
		urls = append(urls, hit.URL)
	}
	slices.Sort(urls)
	return urls, nil
}

// keepAsking asks what has one right answer in every state between two editions, until stop, which counts the answers.
func (o *ordeal) keepAsking(address string) (stop func() int) {
	queries := map[string][]string{}
	for line := range strings.Lines(o.dumps[0]) {
		var page struct{ URL, Text string }
		must(o.t, json.Unmarshal([]byte(line), &page))
		words := steadyWord
		if strings.Contains(page.Text, evenWord) {
			words = "(" + evenWord + " OR " + oddWord + ")"
		} else if !strings.Contains(page.Text, steadyWord) {
			continue
		}
		query := fmt.Sprintf(`%s url:"%s"`, words, path.Base(page.URL))
		if urls, err := ask(o.t.Context(), address, query); err == nil && len(urls) < 100 && slices.Contains(urls, page.URL) {
			queries[query] = urls
		}
		if len(queries) == 40 {
			break
		}
	}
	if len(queries) < 10 {
		o.t.Fatalf("only %d queries find something", len(queries))
	}
	ctx, cancel := context.WithCancel(o.t.Context())
	var asking sync.WaitGroup
	answers := 0
	asking.Go(func() {
		for ctx.Err() == nil {
			for query, want := range queries {
				if got, err := ask(ctx, address, query); ctx.Err() != nil {
					return
				} else if err != nil || !slices.Equal(got, want) {
					o.t.Errorf("%s finds %v (%v), want %v", query, got, err, want)
					return
				}
				answers++
				time.Sleep(20 * time.Millisecond)
			}
		}
	})
	return func() int {
		cancel()
		asking.Wait()
		return answers
	}
}

// killSearch kills a second server that holds a checkpoint, which must then be pruned.
func (o *ordeal) killSearch() {
	server, address := o.origin.listen("search --listen 127.0.0.1:0")
	_, err := ask(o.t.Context(), address, steadyWord)
	must(o.t, err)
	must(o.t, server.signalAll(syscall.SIGKILL))
	if o.origin.wait(server).status < 0 {
		o.kills["search"]++
	}
}

func endure(t *testing.T, files map[string][]byte, kills int) {
	o := &ordeal{
		t: t, site: serve(t, files), origin: install(t), replica: install(t),
		random: rand.New(rand.NewPCG(4, 4)), takes: map[string]time.Duration{}, kills: map[string]int{},
	}
	o.dumps = editions(t, o.site)
	o.origin.do(o.site.add(), "arcontrol")
	o.origin.served = true
	_, o.address = o.origin.listen("exchange serve --listen 127.0.0.1:0")
	o.replica.pullFrom(o.origin, o.address)
	o.replica.do("exchange pull", "arcontrol -P -u")
	_, address := o.origin.listen("search --listen 127.0.0.1:0")
	stop := o.keepAsking(address)
	defer stop()
	rounds := []func(){
		o.crawl(false, "retrieve"), o.crawl(false, "retrieve", "parse"), o.crawl(false, "retrieve", "parse", "update"), o.crawl(false, "arcontrol"),
		o.receive(func() { o.kill(o.replica, "exchange pull", "exchange pull --force") }),
		o.receive(func() { o.replica.do("exchange pull --force"); o.kill(o.replica, "exchange merge", "exchange merge") }),
		o.addAndPromote, o.backUpAndRestore, o.killSearch, o.receive(o.killServe), o.alone("update rebuild", "update rebuild"),
		o.crawl(true, "retrieve"), o.crawl(true, "retrieve", "parse"), o.crawl(true, "retrieve", "parse", "update"), o.crawl(true, "arcontrol"),
	}
	done := 0
	for i := 0; done < kills && !t.Failed(); i++ {
		rounds[i%len(rounds)]()
		done = 0
		for n := range maps.Values(o.kills) {
			done += n
		}
	}
	t.Logf("%d kills on %d pages, with %d right answers meanwhile: %v", done, strings.Count(o.dump(), "\n"), stop(), o.kills)
	if checkpoints, _ := os.ReadDir(o.origin.path("db/webindex_db/checkpoints")); len(checkpoints) > 4 {
		t.Errorf("checkpoints pile up: %v", checkpoints)
	}
}

func TestKills(t *testing.T) {
	t.Parallel()
	endure(t, generate(40, 100), 12)
}

// TestKillsSoak crawls the folder that WEBINDEX_SITE names, else a generated site.
func TestKillsSoak(t *testing.T) {
	soak(t)
	files := generate(1000, 1000)
	if dir := os.Getenv("WEBINDEX_SITE"); dir != "" {
		files = readFolder(t, dir)
	}
	endure(t, files, 200)
}
