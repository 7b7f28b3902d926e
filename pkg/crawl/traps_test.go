package crawl

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// word spells a number in letters.
func word(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, strconv.Itoa(n))
}

func TestTraps(t *testing.T) {
	t.Parallel()
	number := func(r *http.Request, name string) int { n, _ := strconv.Atoi(r.FormValue(name)); return n }
	for name, c := range map[string]struct {
		entry   string
		handler http.HandlerFunc
		most    int // requests
	}{
		"calendar": {"/t/2020-06", func(w http.ResponseWriter, r *http.Request) {
			month, _ := time.Parse("/t/2006-01", r.URL.Path)
			html(month.Format("<h1>January 2006</h1>No events.")+linking(month.AddDate(0, -1, 0).Format("2006-01"), month.AddDate(0, 1, 0).Format("2006-01")))(w, r)
		}, 100},
		"counter": {"/t/?n=0", func(w http.ResponseWriter, r *http.Request) {
			html(fmt.Sprint("Page ", number(r, "n"), linking(fmt.Sprint("?n=", number(r, "n")+1))))(w, r)
		}, 1100},
		"repeating path": {"/t/", func(w http.ResponseWriter, r *http.Request) { html(r.URL.Path+linking("a/", "b/"))(w, r) }, 100},
		"mirrored path":  {"/t/", links("a/", "b/", "c/", "d/", "e/", "f/", "g/", "h/"), 150},
		"facets": {"/t/?a=0&b=0&c=0&d=0&e=0", func(w http.ResponseWriter, r *http.Request) {
			for _, name := range []string{"a", "b", "c", "d", "e"} {
				for _, value := range numbered("", 8) {
					query := r.URL.Query()
					query.Set(name, value)
					html(r.URL.RawQuery+linking("?"+query.Encode()))(w, r)
				}
			}
		}, 600},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := serve(t, routes{"/": links(c.entry, "real?id=0"), "*": c.handler, "/real": func(w http.ResponseWriter, r *http.Request) {
				html(word(number(r, "id"))+linking(fmt.Sprint("?id=", min(number(r, "id")+1, 29))))(w, r)
			}})
			job := jobFor(w.url("/"))
			job.Scope.Site.Settings.MaxPages, job.Scope.Site.Settings.Delay = 5000, 1
			first := newRig(t).crawl(job)
			asked := len(w.asked())
			if asked > c.most+31 || first.records["/real?id=29"].Outcome != page.Fetched || first.end.Cut != "" {
				t.Errorf("made %d requests, and ended with %+v", asked, first.end)
			}
			order := w.asked()
			newRig(t).crawl(job, first.known(func(target string) int { return (slices.Index(order, target) + asked + 1) % (asked + 1) })...)
			if again := len(w.asked()) - asked; again > asked {
				t.Errorf("the trap grew from %d to %d requests", asked, again)
			}
		})
	}
}

func TestRealSeriesAreNoTraps(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(i int) (target string, depth int, body string){
		"ids from a hub": func(i int) (string, int, string) {
			return fmt.Sprint("/item?id=", i), 1 + i/1000, fmt.Sprint("Item ", i)
		},
		"ids in a chain":  func(i int) (string, int, string) { return fmt.Sprint("/item?id=", i), i, "About " + word(i) },
		"ids with a view": func(i int) (string, int, string) { return fmt.Sprint("/i?lang=en&view=full&id=", i), 2, "x" },
		"a diary": func(i int) (string, int, string) {
			return time.Unix(int64(i)*86400, 0).Format("/2006/01/02/"), i, "Today: " + word(i)
		},
		"deep packages": func(i int) (string, int, string) { return "/src/main/java/org/x/x/java/" + word(i), 3, "x" },
	} {
		var traps traps
		for i := range 100_000 {
			target, depth, body := next(i)
			u := site.URL("http://a.test" + target)
			if reason := traps.check(u, uint32(depth), ""); reason != "" {
				t.Fatalf("%s: %s is %s", name, u, reason)
			}
			traps.admit(u, uint32(depth))
			traps.learn(&page.Record{URL: u, Outcome: page.Fetched, Validators: page.Validators{Hash: page.HashOf([]byte(body))}}, []byte(body))
		}
	}
}
