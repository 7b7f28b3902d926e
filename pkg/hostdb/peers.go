package hostdb

// The keys of host_db for exchange:
//
//	peer/NAME               a Peer
//	lineage/FOLDER /ORIGIN  a Lineage; FOLDER is the root without its scheme and www

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spelling"
)

// Peer is another server that this one is paired with.
type Peer struct {
	Name    PeerName  `json:"name"`
	ID      origin.ID `json:"id"`
	Address string    `json:"address,omitempty"` // HOST:PORT; without it, the peer can only pull from here
	// Share is what the peer may pull, and Pull what is pulled from it: domains, groups and site URLs, or "all".
	Share []string `json:"share,omitempty"`
	Pull  []string `json:"pull,omitempty"`

	Every    site.Duration `json:"every"`
	MaxSites int           `json:"max_sites"` // fetched in one pull; 0 for no limit
	MaxSize  site.Size     `json:"max_size"`  // of one pull, after decompression
	MaxTime  site.Duration `json:"max_time"`  // of one pull
	Timeout  site.Duration `json:"timeout"`   // of one answer

	PeerHealth
}

// PeerHealth is how the pulls from a peer have gone.
type PeerHealth struct {
	LastAttempt time.Time `json:"last_attempt,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	Failures    int       `json:"failures"` // in a row
	LastError   string    `json:"last_error,omitempty"`
	// Received and Sent count the bytes on the wire, TLS included, of all pulls; LastBytes both ways of the last.
	Received  int64 `json:"bytes_received"`
	Sent      int64 `json:"bytes_sent"`
	LastBytes int64 `json:"last_bytes"`
	// Skipped are the offered sites that the last pull refused, and why.
	Skipped map[site.URL]string `json:"skipped,omitempty"`
	// Turn is the last site that MaxSites let through; the next pull goes on after it.
	Turn site.URL `json:"turn,omitempty"`
	// Early makes the next pull due at once.
	Early bool `json:"early,omitempty"`
}

// Due reports whether it is time to pull. A failed pull is tried again at every run.
func (p *Peer) Due(now time.Time) bool {
	// Without the slack, an hourly cron job would find an hourly peer a moment short of due.
	return p.Early || p.Failures > 0 || p.LastAttempt.After(now) || now.Sub(p.LastAttempt) >= p.Every.Std()-p.Every.Std()/10
}

// Peers lists the peers by name.
func (db *Hosts) Peers() ([]*Peer, error) { return scan[*Peer](db.store, "peer/") }

// ErrNoPeer means that a name is no peer's.
var ErrNoPeer = errors.New("there is no peer")

// Peer gives the peer of a name in either case, or fails with ErrNoPeer.
func (db *Hosts) Peer(name PeerName) (*Peer, error) {
	peers, err := db.Peers()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(peers, func(p *Peer) bool { return strings.EqualFold(string(p.Name), string(name)) }); i >= 0 {
		return peers[i], nil
	}
	if len(peers) == 0 {
		return nil, fmt.Errorf("%w %q; pair with it first: exchange peer add NAME --id ID --address HOST:PORT", ErrNoPeer, name)
	}
	names := make([]string, len(peers))
	for i, p := range peers {
		names[i] = string(p.Name)
	}
	return nil, fmt.Errorf("%w %q; %s", ErrNoPeer, name, spelling.Suggest(string(name), names))
}

// SavePeer stores a peer's record.
func (db *Hosts) SavePeer(p *Peer) error { return put(db.store, "peer/"+string(p.Name), p) }

// DeletePeer forgets a peer, and leaves its sites as they are.
func (db *Hosts) DeletePeer(name PeerName) error { return db.remove("peer/" + string(name)) }

// Receipt is how a site with a Source stands with its peer.
type Receipt struct {
	// Offered says that a pull added the site; else the operator chose its source.
	Offered bool `json:"offered,omitempty"`
	// Route is the servers that the site passes through, from its origin to its source.
	Route []origin.ID `json:"route,omitempty"`
	// Whole makes the next pull fetch every page, since what came last did not match its digest.
	Whole bool `json:"whole,omitempty"`
}

// SetSource hands a site to a peer, whose next offer of it is taken whoever signed it; or, with "", takes it over.
// A site that its origin narrows is then disabled, or the first crawl would bring in all that was kept out on purpose.
func (db *Hosts) SetSource(host *Host, source PeerName) error {
	host.Source, host.Receipt, host.Early = "", Receipt{}, source == ""
	if source == "" {
		lineages, err := scan[*Lineage](db.store, lineagePrefix(host.Root))
		host.Disabled = host.Disabled || slices.ContainsFunc(lineages, func(l *Lineage) bool { return l.Pins() && l.Revision.Narrowed })
		return err
	}
	peer, err := db.Peer(source)
	if err != nil {
		return err
	}
	host.Source, peer.Early = peer.Name, true
	_, err = db.Unpin(host.Root)
	return errors.Join(err, db.SavePeer(peer))
}
