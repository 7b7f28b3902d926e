package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// Status is how a site is doing.
type Status string

// The statuses. Stale is never a site's status, since a failing site may be stale too, but filters take it.
const (
	Active   Status = "active"
	Failing  Status = "failing"
	Disabled Status = "disabled"
	Removing Status = "being removed"
	Stale    Status = "stale"
)

// Statuses lists what filters take.
var Statuses = []Status{Active, Failing, Stale, Disabled, Removing}

// ParseStatus reads a status as a person types it.
func ParseStatus(typed string) (Status, error) {
	name := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(typed), "-", " "))
	if name == "removing" {
		return Removing, nil
	}
	return oneOf("status", name, Statuses)
}

// Summary is a site's line in the list of sites.
type Summary struct {
	ID     site.ID         `json:"id"`
	URL    site.URL        `json:"url"`
	Status Status          `json:"status"`
	Source hostdb.PeerName `json:"source,omitempty"`
	Pages  int             `json:"pages"`

	LastCrawl   time.Time     `json:"last_crawl,omitzero"`
	LastSuccess time.Time     `json:"last_success,omitzero"`
	NextCrawl   time.Time     `json:"next_crawl,omitzero"` // zero if the site is not crawled here
	Due         bool          `json:"due"`
	Every       site.Duration `json:"every"`
	// Stale says that no crawl, or no pull from its source, has succeeded for two intervals.
	Stale bool `json:"stale"`
	// Needs is how long a crawl takes at the site's delay, where that is longer than its interval.
	Needs     site.Duration `json:"needs,omitempty"`
	Failures  int           `json:"failures,omitempty"`
	LastError string        `json:"last_error,omitempty"`
	Cut       string        `json:"cut,omitempty"`
	Held      int           `json:"held,omitempty"`
	Private   bool          `json:"private,omitempty"`
	Promoted  bool          `json:"promoted,omitempty"`
}

// leastStaleAge keeps a site with a short interval from looking stale between two runs of cron.
const leastStaleAge = 2 * time.Hour

func overdue(since time.Time, every site.Duration, now time.Time) bool {
	return now.Sub(since) > max(2*every.Std(), leastStaleAge)
}

func summarize(host *hostdb.Host, settings site.Settings, peers []*hostdb.Peer, now time.Time) Summary {
	health := host.Health
	s := Summary{
		ID: host.ID, URL: host.Root, Status: Active, Source: host.Source, Pages: host.Holdings.Pages,
		LastCrawl: health.LastCrawl, LastSuccess: health.LastSuccess, Every: settings.Every,
		Failures: health.Failures, LastError: health.LastError, Cut: health.Cut,
		Private: settings.Private, Promoted: host.Promoted,
	}
	if host.Accepted < host.Holdings.HeldCrawl {
		s.Held = host.Holdings.Held
	}
	switch {
	case host.Removing:
		s.Status = Removing
	case host.Disabled:
		s.Status = Disabled
	case health.Failures > 0:
		s.Status = Failing
	}
	if host.Removing || host.Disabled {
		return s
	}
	if host.Source != "" {
		source := &hostdb.Peer{}
		if i := slices.IndexFunc(peers, func(p *hostdb.Peer) bool { return p.Name == host.Source }); i >= 0 {
			source = peers[i]
		}
		s.Stale = overdue(cmp.Or(source.LastSuccess, host.Added), source.Every, now)
		return s
	}
	s.Due = host.Due(settings.Every, now)
	if s.NextCrawl = host.Next(settings.Every, now).UTC(); s.Due {
		s.NextCrawl = now.UTC().Truncate(time.Second)
	}
	s.Stale = overdue(cmp.Or(health.LastSuccess, host.Added), settings.Every, now)
	requests := max(health.Requests, host.Holdings.Pages)
	if needs := max(settings.Delay, health.Delay).Std() * time.Duration(requests/settings.Connections); needs > settings.Every.Std() && settings.Every > 0 {
		s.Needs = site.Duration(needs.Round(time.Second))
	}
	return s
}

// Is reports whether a filter on the status picks the site.
func (s Summary) Is(status Status) bool { return status == s.Status || status == Stale && s.Stale }

// CrawledHere reports whether this home crawls the site.
func (s Summary) CrawledHere() bool { return !s.NextCrawl.IsZero() }

// Warnings says, in a few words each, what about the site needs the operator.
func (s Summary) Warnings() []string {
	if s.Stale {
		return append([]string{"STALE"}, s.Troubles()...)
	}
	return s.Troubles()
}

// Troubles are the Warnings other than staleness.
func (s Summary) Troubles() (warnings []string) {
	if s.Failures > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: %s", program.Count(s.Failures, "failure"), s.LastError))
	}
	if s.Held > 0 {
		warnings = append(warnings, program.Count(s.Held, "removal")+" held")
	}
	if s.Needs > 0 {
		warnings = append(warnings, fmt.Sprintf("cannot finish within its interval (needs %s, has %s)", s.Needs, s.Every))
	}
	if s.Cut != "" {
		warnings = append(warnings, "cut short: "+s.Cut)
	}
	return warnings
}

// Filter picks sites for the list. The zero value picks all.
type Filter struct {
	Domains []string // domains, groups and folders, as typed
	Status  Status
}

// List gives the sites that the filter picks, by address.
func (o Operator) List(ctx context.Context, filter Filter) ([]Summary, error) {
	picked, err := o.selection(filter.Domains)
	if err != nil {
		return nil, err
	}
	var roster *hostdb.Roster
	var peers []*hostdb.Peer
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		if roster, err = db.Roster(); err == nil {
			peers, err = db.Peers()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	list, now := []Summary{}, time.Now()
	for _, host := range roster.Hosts {
		current, _ := roster.Site(host.ID)
		s := summarize(host, current.Settings, peers, now)
		if picked.Holds(host.Root) && (filter.Status == "" || s.Is(filter.Status)) {
			list = append(list, s)
		}
	}
	slices.SortStableFunc(list, func(a, b Summary) int {
		return cmp.Or(cmp.Compare(a.URL.TwinHost(), b.URL.TwinHost()), cmp.Compare(a.URL.Path(), b.URL.Path()))
	})
	return list, nil
}

// selection reads typed domains and groups; none means all.
func (o Operator) selection(typed []string) (site.Selection, error) {
	if len(typed) == 0 {
		return site.Selection{All: true}, nil
	}
	picked, err := o.Home.Settings.Groups.Select(typed...)
	if err != nil {
		return picked, Mistake{err}
	}
	return picked, nil
}

func (o Operator) roster(ctx context.Context) (roster *hostdb.Roster, err error) {
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		roster, err = db.Roster()
		return err
	})
	return roster, err
}
