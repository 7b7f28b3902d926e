package peer

import (
	"cmp"
	"fmt"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Action is what a pull did about a site, or in a dry run would do.
type Action string

// The actions.
const (
	Added     Action = "new"
	Changed   Action = "changed"
	Removed   Action = "removed"
	Postponed Action = "postponed" // by the cap on sites
	Skipped   Action = "skipped"
	Failed    Action = "failed"
)

// Outcome is what came of one site. Sites that are up to date have none.
type Outcome struct {
	URL      site.URL `json:"url"`
	Action   Action   `json:"action"`
	Reason   string   `json:"reason,omitempty"`
	Revision uint64   `json:"revision,omitempty"`
	// Pages counts the URLs that are new or changed, and Deleted those that go.
	Pages   int `json:"pages"`
	Deleted int `json:"deleted"`
	// Repeated says that the last pull skipped the site for the same reason.
	Repeated bool `json:"repeated,omitempty"`

	refetch site.ID // if it must come whole next time
}

// Report is what came of one peer.
type Report struct {
	Peer     hostdb.PeerName `json:"peer"`
	NotDue   bool            `json:"not_due,omitempty"`
	Sites    []Outcome       `json:"sites"`
	Error    string          `json:"error,omitempty"` // that ended the pull
	Received int64           `json:"bytes_received"`
	Sent     int64           `json:"bytes_sent"`

	turn     site.URL
	taken    int  // sites that count against the cap
	deferred bool // another peer was sending some of its sites
}

// record brings a peer's health up to date.
func (r *Report) record(health *hostdb.PeerHealth, now time.Time) {
	before := health.Skipped
	health.LastAttempt, health.LastError, health.Early, health.Turn = now, r.Error, false, cmp.Or(r.turn, health.Turn)
	health.Received, health.Sent, health.LastBytes = health.Received+r.Received, health.Sent+r.Sent, r.Received+r.Sent
	if r.Error == "" {
		health.Skipped = map[site.URL]string{}
	}
	for i := range r.Sites {
		switch o := &r.Sites[i]; {
		case o.Action == Failed && health.LastError == "":
			health.LastError = fmt.Sprintf("%s: %s", o.URL, o.Reason)
		case o.Action == Skipped:
			if o.Repeated = before[o.URL] == o.Reason; r.Error == "" {
				health.Skipped[o.URL] = o.Reason
			}
		}
	}
	if health.Failures++; health.LastError == "" {
		health.Failures, health.LastSuccess = 0, now
	}
}
