package operate

import (
	"strings"
	"testing"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

func TestWarnings(t *testing.T) {
	now := time.Now()
	fresh, old := now.Add(-47*time.Hour), now.Add(-49*time.Hour)
	peers := []*hostdb.Peer{
		{Name: "up", Every: site.Duration(24 * time.Hour), PeerHealth: hostdb.PeerHealth{LastSuccess: fresh}},
		{Name: "down", Every: site.Duration(time.Hour), PeerHealth: hostdb.PeerHealth{LastSuccess: fresh}},
	}
	for want, hosts := range map[string][]hostdb.Host{
		"": {
			{Added: fresh},
			{Added: old, Health: hostdb.Health{LastSuccess: fresh, Requests: 86_400}},
			{Added: old, Disabled: true},
			{Added: old, Source: "up"},
			{Added: fresh, Accepted: 3, Holdings: hostdb.Holdings{Held: 30, HeldCrawl: 3}},
		},
		"STALE":                      {{Added: old}, {Added: old, Source: "down"}, {Added: old, Source: "unpaired"}, {Added: old, Health: hostdb.Health{LastSuccess: old}}},
		"STALE; 2 failures: refused": {{Added: old, Health: hostdb.Health{LastCrawl: now, Failures: 2, LastError: "refused"}}},
		"30 removals held":           {{Added: fresh, Accepted: 2, Holdings: hostdb.Holdings{Held: 30, HeldCrawl: 3}}},
		"cannot finish within its interval (needs 25h, has 24h)": {
			{Added: fresh, Health: hostdb.Health{Requests: 90_000}},
			{Added: fresh, Holdings: hostdb.Holdings{Pages: 90_000}},
			{Added: fresh, Health: hostdb.Health{Requests: 9000, Delay: site.Duration(10 * time.Second)}},
		},
	} {
		for _, host := range hosts {
			if got := strings.Join(summarize(&host, site.DefaultSettings(), peers, now).Warnings(), "; "); got != want {
				t.Errorf("%+v: got %q, want %q", host, got, want)
			}
		}
	}
}
