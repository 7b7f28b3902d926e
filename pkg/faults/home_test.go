package faults

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/peer/origin"
	"webindex/pkg/program"
	"webindex/pkg/querycount"
)

var keepHome = flag.Bool("keep-home", false, "write this release's home to testdata/homes/, in place of any there of the same version")

// A full home has one site at each stage. Their names lead nowhere: the test's own server stands in for them, as a proxy.
const (
	indexedSite  = "http://indexed.test/"
	parsedSite   = "http://parsed.test/"
	fetchedSite  = "http://fetched.test/"
	stoppedSite  = "http://stopped.test/"
	receivedSite = "http://received.test/"

	fullSettings = `[site]
delay = "0s"

[crawl.hosts]
"indexed.test" = "127.0.0.1"
"parsed.test" = "127.0.0.1"
"fetched.test" = "127.0.0.1"
"stopped.test" = "127.0.0.1"
"received.test" = "127.0.0.1"
`
	pagesPerSite = 6 // with the extra one
)

var countedDay = time.Date(2020, 2, 2, 12, 0, 0, 0, time.UTC)

// drain takes every file of a full home's spool into its catalog, whatever the date.
var drain = []string{"retrieve " + stoppedSite, "parse", "exchange merge", "update"}

func behindProxy(t *testing.T, w *website) *installation {
	in := install(t)
	in.env = []string{"HTTP_PROXY=" + w.URL}
	return in
}

func fullSite(t *testing.T) *website { return serve(t, generate(pagesPerSite-1, 10)) }

// fullHome makes a home with every database and a spool file of each kind, and no key.
func fullHome(t *testing.T, w *website) *installation {
	in, from := behindProxy(t, w), behindProxy(t, w)
	for _, each := range []*installation{in, from} {
		each.do("hostmanage list")
		must(t, os.WriteFile(each.path("etc/"+home.SettingsFile), []byte(fullSettings), 0o600))
	}
	from.do("hostmanage add "+receivedSite, "arcontrol")
	_, address := from.listen("exchange serve --listen 127.0.0.1:0")
	in.pullFrom(from, address)
	in.do("hostmanage add "+indexedSite, "arcontrol", "hostmanage add "+parsedSite, "arcontrol -r -p", "hostmanage add "+fetchedSite, "retrieve",
		"exchange pull", "exchange peer set origin --address origin.test:2710", "hostmanage block --reason takedown http://blocked.test/", "hostmanage add "+stoppedSite)
	in.interrupt(w, 5, "retrieve", syscall.SIGTERM)

	counter := querycount.NewCounter(&home.Home{Dir: in.dir, Disk: disk.OS})
	counter.Add(steadyWord, true)
	must(t, counter.Flush(t.Context(), countedDay))
	for _, name := range []string{"etc/" + origin.KeyFile, "etc/mail_inform", "etc/inform_web.example", "etc/crontab", "cache", "logs", "spool/leases", "spool/board"} {
		must(t, os.RemoveAll(in.path(name)))
	}
	for _, suffix := range []string{"retr", "frontier", "warc", "update", "excerpt", "partial_update", "partial_excerpt"} {
		if found, _ := filepath.Glob(in.path("spool/*." + suffix)); len(found) == 0 {
			t.Fatalf("the spool has no .%s", suffix)
		}
	}
	return in
}

// interrupt signals a program while the website keeps its nth request waiting.
func (in *installation) interrupt(w *website, n int32, line string, signal syscall.Signal) *process {
	reached, ended := make(chan struct{}), make(chan struct{})
	defer close(ended)
	w.onRequest(n, func() {
		close(reached)
		<-ended
	})
	p := in.start(line)
	select {
	case <-reached:
	case <-time.After(patience):
		in.t.Fatal(in.wait(p))
	}
	must(in.t, p.Process.Signal(signal))
	return in.wait(p)
}

// found lists the sites in which search finds a word.
func (in *installation) found(word string) (sites []string) {
	for _, root := range []string{indexedSite, parsedSite, fetchedSite, stoppedSite, receivedSite} {
		if strings.Contains(in.do("search --json --site "+root+" "+word), `"url": "`+root) {
			sites = append(sites, root)
		}
	}
	return sites
}

// TestHomesOfEveryRelease must pass in every later release: add to testdata/homes/, and change nothing there.
func TestHomesOfEveryRelease(t *testing.T) {
	t.Parallel()
	w := fullSite(t)
	if *keepHome {
		kept := filepath.Join("testdata", "homes", program.Version)
		must(t, os.RemoveAll(kept))
		must(t, os.CopyFS(kept, os.DirFS(fullHome(t, w).dir)))
	}
	releases, err := os.ReadDir("testdata/homes")
	must(t, err)
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			kept := behindProxy(t, w)
			kept.dir = filepath.Join("testdata", "homes", release.Name())
			in := kept.copied(t)
			if found := in.found(steadyWord); !slices.Equal(found, []string{indexedSite}) {
				t.Errorf("search finds pages of %v", found)
			}
			for line, want := range map[string]string{"externurls --dry-run": "outside1.test", "exchange list": "origin.test:2710", "hostmanage block": "takedown"} {
				if got := in.do(line); !strings.Contains(got, want) {
					t.Errorf("%s does not show %s:\n%s", line, want, got)
				}
			}
			counts, err := querycount.Read(&home.Home{Dir: in.dir, Disk: disk.OS}, countedDay, 10)
			if must(t, err); len(counts.Frequent) != 1 || counts.Frequent[0].Query != steadyWord {
				t.Errorf("the query counts are %+v", counts)
			}
			in.do(drain...)
			in.do("update check")
			sites := in.sites()
			if found := in.found(steadyWord); len(found) != 5 || len(sites) != 5 || slices.ContainsFunc(sites, func(s listed) bool { return s.Pages != pagesPerSite }) {
				t.Errorf("search finds pages of %v; the sites are %v", found, sites)
			}
			if left := leftovers(disk.OS, in.dir); len(left) > 0 {
				t.Errorf("left over: %v", left)
			}
		})
	}
}
