package operate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// The states of URLs that the catalog does not know.
const (
	StateOutside page.State = "outside" // of every site
	StateUnknown page.State = "unknown" // no crawl has met it
)

// Explanation says why a URL is, or is not, indexed.
type Explanation struct {
	catalog.Explanation
	Site   site.URL `json:"site,omitempty"`
	SiteID site.ID  `json:"-"`
	// Notes are what the site's present settings and health add to the catalog's word.
	Notes []string `json:"notes,omitempty"`
	// Scope is that of the URL's site; it is set only if the URL may be fetched.
	Scope site.Scope `json:"-"`
}

// Fetchable reports whether a crawl may request the URL, robots.txt permitting.
func (e *Explanation) Fetchable() bool { return e.Scope.Site.ID != 0 }

// Explain tells what is known of a URL in any spelling.
func (o Operator) Explain(ctx context.Context, typed string) (*Explanation, error) {
	u, err := parseURL(typed)
	if err != nil {
		return nil, err
	}
	roster, err := o.roster(ctx)
	if err != nil {
		return nil, err
	}
	owner, u, owned := ownerOf(roster, u)
	e := &Explanation{Explanation: catalog.Explanation{Depth: -1}}
	e.URL, e.LinkedFrom = u, []catalog.Citation{}
	if !owned {
		return e, o.explainOutside(ctx, roster, e)
	}
	known, err := fromCatalog(o, func(s *catalog.Snapshot) (*catalog.Explanation, error) { return s.Explain(owner.ID, u) })
	if err != nil {
		return nil, err
	}
	scope := roster.Scope(owner.ID)
	e.Site, e.SiteID = owner.Root, owner.ID
	_, where, why := scope.Placer().Place(u)
	if where == site.Inside {
		e.Scope = scope
	}
	barred := map[site.Placement]page.State{site.Excluded: page.StateExcluded, site.Blocked: page.StateBlocked}[where]
	switch {
	case known != nil:
		if e.Explanation = *known; barred != "" && e.State != barred {
			e.Notes = append(e.Notes, fmt.Sprintf("it is %s from the next update on: %s", barred, why))
		}
	case barred != "":
		e.State, e.Reason = barred, why
	default:
		e.State, e.Reason = StateUnknown, whyUnknown(owner)
	}
	if e.State != page.StateIndexed {
		e.Notes = append(e.Notes, siteNotes(owner)...)
	} else if scope.Site.Settings.Private {
		e.Notes = append(e.Notes, "its site is private, so the search server shows it only in a collection that names the site")
	}
	return e, nil
}

// ownerOf gives the site that owns u, and u in that site's spelling.
func ownerOf(roster *hostdb.Roster, u site.URL) (*hostdb.Host, site.URL, bool) {
	owner, spelled, owned := roster.Directory.Owner(u)
	for _, host := range roster.Hosts {
		if owned && host.ID == owner.ID {
			return host, spelled, true
		}
	}
	return nil, u, false
}

func whyUnknown(host *hostdb.Host) string {
	switch {
	case host.Source != "":
		return fmt.Sprintf("its site comes from the peer %s, which has not sent it", host.Source)
	case host.Health.LastSuccess.IsZero():
		return "no crawl of its site has ended yet; run one with: arcontrol --force " + string(host.Root)
	}
	return "no crawled page links to it, and no sitemap names it"
}

func siteNotes(host *hostdb.Host) (notes []string) {
	if host.Disabled {
		notes = append(notes, "its site is disabled, so it is not crawled")
	}
	if host.Health.Failures > 0 {
		notes = append(notes, "its site's last crawl failed: "+host.Health.LastError)
	}
	if host.Health.Cut != "" {
		notes = append(notes, "its site's last crawl was cut short: "+host.Health.Cut)
	}
	return notes
}

func (o Operator) explainOutside(ctx context.Context, roster *hostdb.Roster, e *Explanation) error {
	e.State, e.Reason = StateOutside, "it is in no site; add one with: hostmanage add "+string(e.URL.Folder())
	for _, b := range roster.Blocks {
		if b.Covers(e.URL) {
			e.State, e.Reason = page.StateBlocked, fmt.Sprintf("blocked as %s: %s", b, b.Reason)
		}
	}
	for _, host := range roster.Hosts {
		if host.Removing && e.URL.Under(host.Root) {
			e.Notes = append(e.Notes, fmt.Sprintf("the site %s is being removed; its pages go at the next update", host.Root))
		}
	}
	if near := roster.Directory.OnHost(e.URL); len(near) > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("its host carries the site %s, whose scope ends at that folder", near[0].Root))
	}
	return hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) error {
		c, err := db.Candidate(roster.Queue(site.Selection{}, true), hostdb.ExternalHost(e.URL.TwinHost()))
		if c.Sites > 0 {
			e.Notes = append(e.Notes, fmt.Sprintf("its host is %s, such as %s", LinkedBy(c), c.Sample.From))
		}
		return err
	})
}

// Fact is one line of an explanation.
type Fact struct {
	Label string // "" where the last one goes on
	Text  string
	URL   site.URL // that the text starts with, if any
}

// Facts tells, in plain words, all that the explanation holds beyond its state and reason.
func (e *Explanation) Facts() (facts []Fact) {
	last := ""
	add := func(when bool, label string, u site.URL, text string) {
		if !when {
			return
		}
		if label == last {
			label = ""
		} else {
			last = label
		}
		facts = append(facts, Fact{label, text, u})
	}
	for _, note := range e.Notes {
		add(true, "note", "", note)
	}
	add(e.Site != "", "site", e.Site, "")
	add(e.DuplicateOf != "", "duplicate of", e.DuplicateOf, "")
	add(e.RedirectsTo != "", "redirects to", e.RedirectsTo, "")
	add(!e.Fetched.IsZero(), "fetched", "", fmt.Sprintf("%s; the server answered %d", Moment(e.Fetched), e.Status))
	add(e.Tried.After(e.Fetched), "last checked", "", Moment(e.Tried))
	add(!e.Modified.IsZero(), "modified", "", e.Modified.Format(time.DateOnly))
	add(e.Type != "", "type", "", strings.ToUpper(string(e.Type)))
	add(e.Start, "found", "", "crawls start here")
	add(e.Listed, "found", "", "a sitemap names it")
	add(e.Depth > 0, "depth", "", program.Count(e.Depth, "link")+" from a start")
	shown := e.LinkedFrom[:min(len(e.LinkedFrom), shownLinkers)]
	for _, c := range shown {
		add(true, "linked from", c.From, Cite(c))
	}
	add(e.Linkers > len(shown), "linked from", "", "and "+program.Count(e.Linkers-len(shown), "more page"))
	return facts
}

const shownLinkers = 5
