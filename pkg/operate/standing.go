package operate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/program"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Standing is how a whole home is doing.
type Standing struct {
	// Healthy says that nothing needs the operator: there are no Faults and no Problems.
	Healthy bool `json:"healthy"`
	// Faults name what could not be read, and so is missing from the rest.
	Faults   []string `json:"faults"`
	Problems []string `json:"problems"`

	Pages     int       `json:"pages"`
	Published time.Time `json:"published,omitzero"`

	Sites    int `json:"sites"`
	Crawling int `json:"crawling"`
	Due      int `json:"due"`
	Stale    int `json:"stale"`
	Failing  int `json:"failing"`
	Held     int `json:"held"` // removals

	Queues  map[spool.Kind]int `json:"queues"`
	Failed  []spool.Failure    `json:"failed"`
	Workers []spool.Worker     `json:"workers"`
	Peers   []peer.Summary     `json:"peers"`

	Backlog []Queue `json:"-"`

	catalogued int // sites
}

// Standing looks at the catalog, the sites, the spool and the peers. One that cannot be read does not hide the others.
func (o Operator) Standing(ctx context.Context) Standing {
	s := Standing{Faults: []string{}, Problems: []string{}, Queues: map[spool.Kind]int{}, Failed: []spool.Failure{}, Workers: []spool.Worker{}}
	for _, look := range []func(context.Context, Operator) error{s.lookAtCatalog, s.lookAtSpool, s.lookAtHosts, s.lookAtExternal} {
		if err := look(ctx, o); err != nil {
			s.Faults = append(s.Faults, err.Error())
		}
	}
	s.Healthy = len(s.Faults)+len(s.Problems) == 0
	return s
}

func (s *Standing) problemf(format string, args ...any) {
	s.Problems = append(s.Problems, fmt.Sprintf(format, args...))
}

func (s *Standing) lookAtCatalog(_ context.Context, o Operator) error {
	snapshot, err := catalog.Open(o.Home)
	if errors.Is(err, catalog.ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	s.Published, s.catalogued = snapshot.Published(), len(snapshot.Sites())
	for _, each := range snapshot.Sites() {
		s.Pages += each.Pages
	}
	return snapshot.Close()
}

func (s *Standing) lookAtExternal(ctx context.Context, o Operator) error {
	return hostdb.WithExternal(ctx, o.Home, func(*hostdb.External) error { return nil })
}

func (s *Standing) lookAtSpool(ctx context.Context, o Operator) error {
	backlog, err := o.Backlog(ctx)
	if err != nil {
		return err
	}
	s.Backlog, s.Failed, s.Workers = backlog.Queues, append(s.Failed, backlog.Failures...), append(s.Workers, backlog.Workers...)
	for _, queue := range backlog.Queues {
		s.Queues[queue.Kind] = queue.Files
	}
	for _, failure := range backlog.Failures {
		s.problemf("%s was set aside %s: %s", failure.File, When(failure.At), failure.Reason)
	}
	crawls, err := o.Crawls(ctx)
	for _, crawl := range crawls {
		if crawl.Phase == Crawling {
			s.Crawling++
		}
	}
	if err != nil {
		return err
	}
	return o.withSpool(ctx, func(files spool.Spool) error {
		dumps, dumpsErr := files.List(ctx, spool.Dump)
		updates, updatesErr := files.List(ctx, spool.Update)
		if waiting := slices.Concat(dumps, updates); stuck(waiting, crawls, s.Published) {
			s.problemf("the spool is not being emptied (%s); are parse and update run from cron?", program.Count(len(waiting), "file"))
		}
		return errors.Join(dumpsErr, updatesErr)
	})
}

// longestWait is how long what was fetched may wait for parse and update.
const longestWait = 6 * time.Hour

// stuck reports whether files wait too long, which the sites' health does not show: their crawls succeed.
func stuck(waiting []spool.Name, crawls []Crawl, published time.Time) bool {
	oldest := map[site.ID]uint32{}
	for _, name := range waiting {
		oldest[name.Site] = min(name.Crawl, cmp.Or(oldest[name.Site], name.Crawl))
	}
	return slices.ContainsFunc(crawls, func(c Crawl) bool {
		crawl, waits := oldest[c.Fetch.Site]
		// Only the latest crawl's time is known, so a site that is crawled often is judged by the crawls since.
		return waits && (time.Since(c.Fetch.At) > longestWait || c.Fetch.Crawl > crawl+1 && time.Since(published) > longestWait)
	})
}

func (s *Standing) lookAtHosts(ctx context.Context, o Operator) error {
	sites, err := o.List(ctx, Filter{})
	if err != nil {
		return err
	}
	if s.Sites = len(sites); s.Sites == 0 && s.catalogued > 0 && o.stillCatalogued() {
		s.problemf("the host database knows none of the catalog's sites; restore it from a backup, or drop their pages with: update rebuild")
	}
	for _, each := range sites {
		s.lookAtSite(each)
	}
	if s.Peers, err = peer.List(ctx, o.Home); err != nil {
		return err
	}
	for _, p := range s.Peers {
		switch {
		case p.Address == "" || len(p.Pull) == 0:
		case p.Failures > 0:
			s.problemf("the peer %s is failing (%s): %s", p.Name, program.Count(p.Failures, "failure"), p.LastError)
		case !p.LastSuccess.IsZero() && time.Since(p.LastSuccess) > max(2*p.Every.Std(), leastStaleAge):
			s.problemf("the peer %s is stale: last pulled %s; is exchange pull run from cron?", p.Name, When(p.LastSuccess))
		}
	}
	return nil
}

// stillCatalogued looks again, since an update may have removed the last site in between.
func (o Operator) stillCatalogued() bool {
	snapshot, err := catalog.Open(o.Home)
	if err != nil {
		return false
	}
	defer snapshot.Close()
	return len(snapshot.Sites()) > 0
}

func (s *Standing) lookAtSite(each Summary) {
	if each.Due {
		s.Due++
	}
	if each.Stale {
		s.Stale++
	}
	if each.Status == Failing {
		s.Failing++
		s.problemf("%s is failing (%s, last success: %s): %s", each.URL, program.Count(each.Failures, "failure"), When(each.LastSuccess), each.LastError)
	} else if each.Stale {
		s.problemf("%s is stale (last success: %s); is retrieve or arcontrol run from cron?", each.URL, When(each.LastSuccess))
	}
	if s.Held += each.Held; each.Held > 0 {
		s.problemf("%s has %s held; if they are right, run: hostmanage accept %[1]s", each.URL, program.Count(each.Held, "removal"))
	}
}
