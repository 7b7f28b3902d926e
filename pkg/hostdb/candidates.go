package hostdb

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/site"
)

// Candidate is an external host that could become a site.
type Candidate struct {
	URL       site.URL     `json:"url"` // the root of the proposed site
	Host      ExternalHost `json:"host"`
	Sites     int          `json:"sites"` // that link there
	FirstSeen time.Time    `json:"first_seen"`
	Evidence
}

// Queue reads the candidates, most linked first, a few at each opening of the database.
type Queue struct {
	picked     site.Selection
	unendorsed bool
	sites      *site.Directory
	blocks     map[string][]site.Block // by host name, without "www."
	next       string                  // the rank key to go on from
}

// Queue starts at the most linked of the picked candidates. It leaves out those that are blocked,
// rejected or sites by now and, unless unendorsed is set, those that no link endorses.
func (r *Roster) Queue(picked site.Selection, unendorsed bool) *Queue {
	q := &Queue{picked: picked, unendorsed: unendorsed, sites: r.Directory, blocks: map[string][]site.Block{}}
	for _, b := range r.Blocks {
		q.blocks[twinName(b.URL)] = append(q.blocks[twinName(b.URL)], b)
	}
	return q
}

func twinName(u site.URL) string { return strings.TrimPrefix(u.Hostname(), "www.") }

// settled reports whether u needs no decision, being blocked or in a site.
func (q *Queue) settled(u site.URL) bool {
	_, _, owned := q.sites.Owner(u)
	return owned || slices.ContainsFunc(q.blocks[twinName(u)], func(b site.Block) bool { return b.Covers(u) })
}

// Take gives the queue's next n candidates, or fewer at its end.
func (db *External) Take(q *Queue, n int) (taken []Candidate, err error) {
	rejected, err := db.Rejected()
	if err != nil {
		return nil, err
	}
	err = db.eachFrom("rank/", q.next, func(key, _ []byte) (bool, error) {
		if len(key) <= rankDigits {
			return false, fmt.Errorf("%w: the key rank/%q", codec.ErrCorrupt, key)
		}
		q.next = string(key) + "\x00"
		host := ExternalHost(q.next[rankDigits:len(key)])
		if _, no := rejected[host]; no || !q.mayOffer(host) {
			return true, nil
		}
		c, err := db.Candidate(q, host)
		if err == nil && c.Sites > 0 && (c.Endorsed || q.unendorsed) && q.picked.Holds(c.URL) && !q.settled(c.URL) {
			taken = append(taken, c)
		}
		if err == nil {
			err = db.ctx.Err()
		}
		return len(taken) < n, err
	})
	return taken, err
}

// mayOffer rules a host out by its name alone, which spares reading its evidence.
func (q *Queue) mayOffer(host ExternalHost) bool {
	root := site.URL("http://www." + host + "/")
	return (len(q.picked.Folders) > 0 || q.picked.Holds(root)) && !q.settled(root)
}

// Candidate sums the evidence on one host, less what a new site or a block has overtaken since it was recorded.
func (db *External) Candidate(q *Queue, host ExternalHost) (Candidate, error) {
	c := Candidate{Host: host}
	err := db.each("link/"+string(host)+"/", func(_, stored []byte) (bool, error) {
		evidence, err := decodeEvidence(stored)
		if err == nil && !q.settled(evidence.Sample.URL) {
			c.Sites++
			c.absorb(evidence)
		}
		return true, err
	})
	if err != nil || c.Sites == 0 {
		return c, err
	}
	folder := "/"
	if member, _, _ := strings.Cut(c.Folder[1:], "/"); strings.HasPrefix(member, "~") {
		folder = "/" + member + "/"
	} else if len(q.sites.OnHost(c.Sample.URL)) > 0 {
		folder = c.Folder
	}
	s, err := db.standing(host)
	c.URL, c.FirstSeen = c.Sample.URL.WithTarget(folder), s.firstSeen
	return c, err
}

// Rejected gives the hosts that the operator turned down, and when.
func (db *External) Rejected() (map[ExternalHost]time.Time, error) {
	return times[ExternalHost](db.store, "rejected/")
}

// Reject keeps a host from being offered, whatever links to it later.
func (db *External) Reject(host ExternalHost) error {
	return put(db.store, "rejected/"+string(host), db.now.UTC().Truncate(time.Second))
}

// Reconsider lets a rejected host be offered again, and reports whether it was rejected.
func (db *External) Reconsider(host ExternalHost) (bool, error) {
	stored, err := db.raw("rejected/" + string(host))
	if stored == nil {
		return false, err
	}
	return true, db.remove("rejected/" + string(host))
}
