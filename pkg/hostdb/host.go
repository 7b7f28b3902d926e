// Package hostdb answers: which sites do we keep, how are they doing, and which are proposed?
package hostdb

import (
	"maps"
	"time"

	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Host is a site's record in the host database.
type Host struct {
	ID        site.ID        `json:"id"`
	Root      site.URL       `json:"root"`
	Start     site.URL       `json:"start"`
	Starts    []site.URL     `json:"starts,omitempty"`
	Overrides site.Overrides `json:"overrides,omitempty"` // the settings that do not follow the settings file
	Promoted  bool           `json:"promoted,omitempty"`
	Source    PeerName       `json:"source,omitempty"` // the peer that sends this site; "" if it is crawled here
	Added     time.Time      `json:"added"`
	Disabled  bool           `json:"disabled,omitempty"` // kept and searchable, but not crawled
	Removing  bool           `json:"removing,omitempty"` // update takes its pages out, then deletes this record

	// Crawl is the last crawl number that was given out.
	Crawl uint32 `json:"crawl,omitempty"`
	// Queued is when the last whole crawl was queued; Early makes the next one due at once.
	Queued time.Time `json:"queued,omitzero"`
	Early  bool      `json:"early,omitempty"`
	// Accepted is the crawl whose held removals the operator has accepted.
	Accepted uint32 `json:"accepted,omitempty"`
	// Makeup is the last crawl that was brought forward because a file of an earlier one was set aside.
	Makeup uint32 `json:"makeup,omitempty"`

	Health   Health   `json:"health,omitzero"`
	Holdings Holdings `json:"holdings,omitzero"`
	Receipt  Receipt  `json:"receipt,omitzero"`
}

// PeerName is the operator's name for another server.
type PeerName string

// Health is how the site's crawls have ended.
type Health struct {
	Crawl       uint32        `json:"crawl"` // the last that was noted
	LastCrawl   time.Time     `json:"last_crawl,omitzero"`
	LastSuccess time.Time     `json:"last_success,omitzero"`
	Failures    int           `json:"failures,omitempty"` // in a row
	LastError   string        `json:"last_error,omitempty"`
	Cut         string        `json:"cut,omitempty"`
	Requests    int           `json:"requests,omitempty"` // of the last whole crawl that did not fail
	Delay       site.Duration `json:"delay,omitempty"`
}

// Holdings is what the catalog holds of the site; update writes it whole.
type Holdings struct {
	Pages     int    `json:"pages"`                // in the state indexed
	Held      int    `json:"held,omitempty"`       // removals that wait for the operator or a second crawl
	HeldCrawl uint32 `json:"held_crawl,omitempty"` // the crawl that saw them
}

// Site gives the site with the settings in force.
func (h *Host) Site(defaults site.Settings) (s site.Site, err error) {
	s = site.Site{ID: h.ID, Root: h.Root, Start: h.Start, Starts: h.Starts, Promoted: h.Promoted, Settings: defaults}
	if len(h.Overrides) > 0 {
		s.Settings, err = defaults.With(h.Overrides)
	}
	return s, err
}

// Override gives the site these settings of its own, beside those that it has.
func (h *Host) Override(overrides site.Overrides) {
	if h.Overrides == nil && len(overrides) > 0 {
		h.Overrides = site.Overrides{}
	}
	maps.Copy(h.Overrides, overrides)
}

// NoteEnd records how a crawl ended, and the address that it adopted. Noting one twice changes nothing.
func (h *Host) NoteEnd(header spool.Header, end spool.End) {
	if header.Crawl <= h.Health.Crawl || header.Mode != spool.WholeCrawl && header.Mode != spool.ChangedCrawl {
		return
	}
	health := &h.Health
	health.Crawl, health.LastCrawl, health.LastError = header.Crawl, end.Finished, end.Failure
	if end.Failure != "" {
		health.Failures++
		return
	}
	health.Failures, health.LastSuccess = 0, end.Finished
	if header.Mode == spool.WholeCrawl {
		health.Cut, health.Requests, health.Delay = end.Cut, end.Requests, end.Delay
	}
	if crawled := header.Scope.Site; crawled.Root != h.Root && crawled.Root.Path() == h.Root.Path() {
		h.Root, h.Start = crawled.Root, crawled.Root.WithTarget(h.Start.Target())
		for i, start := range h.Starts {
			h.Starts[i], _ = crawled.Bounds().Spell(start)
		}
	}
}

// NoteLoss makes the site due because one of its files was set aside, and reports whether that was news.
// A crawl that makes up for a loss gets no other, so damage that repeats costs one more crawl in an interval.
func (h *Host) NoteLoss(name spool.Name) bool {
	replaced := name.Kind == spool.Job && name.Crawl < h.Crawl
	if h.Source != "" || replaced || name.Crawl <= h.Makeup || name.Crawl > h.Crawl {
		return false
	}
	h.Early, h.Makeup = true, h.Crawl+1
	return true
}

const (
	firstRetry = 15 * time.Minute
	lastRetry  = 7 * 24 * time.Hour
)

// Next is when the site is due; zero means now. A failing site is tried again
// after 15 minutes, and after twice as long each time, up to a week.
func (h *Host) Next(every site.Duration, now time.Time) time.Time {
	switch {
	case h.Early || h.Queued.IsZero() || h.Queued.After(now): // the last: the clock was set back
		return time.Time{}
	case h.Health.Failures > 0:
		return h.Queued.Add(min(firstRetry<<min(h.Health.Failures-1, 10), lastRetry))
	}
	// Without the slack, a daily cron job would find a daily site a moment short of due.
	return h.Queued.Add(every.Std() - min(every.Std()/50, 10*time.Minute))
}

// Due reports whether the site should be crawled here, now.
func (h *Host) Due(every site.Duration, now time.Time) bool {
	return h.Source == "" && !h.Disabled && !h.Removing && !h.Next(every, now).After(now)
}
