package operate

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// PromotedMaxPages is the page cap of a promoted site, unless the operator names another.
const PromotedMaxPages = 1000

// Offer says which candidates to offer.
type Offer struct {
	Domains    []string // domains and groups, as typed; none means all
	Unendorsed bool     // those that only nofollow, ugc or sponsored links lead to, too
}

// Candidates gives the external hosts that could become sites, most linked
// first. No lock is held while the caller has one in hand.
func (o Operator) Candidates(ctx context.Context, offer Offer) iter.Seq2[hostdb.Candidate, error] {
	return func(yield func(hostdb.Candidate, error) bool) {
		queue, err := o.queue(ctx, offer)
		for n := 16; err == nil; n = min(4*n, 1<<15) {
			var taken []hostdb.Candidate
			err = hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) (err error) {
				taken, err = db.Take(queue, n)
				return err
			})
			for _, candidate := range taken {
				if !yield(candidate, nil) {
					return
				}
			}
			if err == nil && len(taken) < n {
				return
			}
		}
		yield(hostdb.Candidate{}, err)
	}
}

func (o Operator) queue(ctx context.Context, offer Offer) (*hostdb.Queue, error) {
	picked, err := o.selection(offer.Domains)
	if err != nil {
		return nil, err
	}
	roster, err := o.roster(ctx)
	if err != nil {
		return nil, err
	}
	return roster.Queue(picked, offer.Unendorsed), nil
}

// TopCandidates gives the first n of Candidates; 0 means all.
func (o Operator) TopCandidates(ctx context.Context, offer Offer, n int) ([]hostdb.Candidate, error) {
	top := []hostdb.Candidate{}
	for candidate, err := range o.Candidates(ctx, offer) {
		if err != nil {
			return nil, err
		}
		if top = append(top, candidate); len(top) == n {
			break
		}
	}
	return top, nil
}

// Candidate gives one host's candidate.
func (o Operator) Candidate(ctx context.Context, host hostdb.ExternalHost) (candidate hostdb.Candidate, err error) {
	queue, err := o.queue(ctx, Offer{})
	if err != nil {
		return candidate, err
	}
	err = hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) error {
		candidate, err = db.Candidate(queue, host)
		return err
	})
	if err == nil && candidate.Sites == 0 {
		err = mistakef("%s is no longer a candidate: it is a site or blocked by now, or nothing links to it", host)
	}
	return candidate, err
}

// Rescope gives the candidate with another scope on its host: a path, or a URL.
func Rescope(candidate hostdb.Candidate, typed string) (hostdb.Candidate, error) {
	u, err := parseWithin(candidate.URL.WithTarget("/"), strings.TrimSpace(typed))
	if err != nil {
		return candidate, Mistake{err}
	}
	if u.TwinHost() != candidate.URL.TwinHost() {
		return candidate, mistakef("%s is not on the host %s; name a folder there, like /docs/", u, candidate.Host)
	}
	candidate.URL = u.Folder()
	return candidate, nil
}

// Promote makes the candidates sites, with polite settings and the mark that keeps them off private
// networks. It gives those that it promoted: one that has become a site, or was blocked, is left alone.
func (o Operator) Promote(ctx context.Context, candidates []hostdb.Candidate, maxPages int) (promoted []hostdb.Candidate, err error) {
	defaults := o.defaults()
	polite := site.Overrides{
		"delay":       {max(defaults.Delay, site.Duration(time.Second)).String()},
		"connections": {"1"},
		"subdomains":  {"false"},
		"max-pages":   {strconv.Itoa(maxPages)},
	}
	if _, err := defaults.With(polite); err != nil {
		return nil, Mistake{err}
	}
	promoted = []hostdb.Candidate{}
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		blocks, err := db.Blocks()
		if err != nil {
			return err
		}
		for _, candidate := range candidates {
			root := candidate.URL
			existing, err := db.At(root)
			if err != nil {
				return err
			}
			if existing != nil || slices.ContainsFunc(blocks, func(b site.Block) bool { return b.Covers(root) }) {
				continue
			}
			if err := db.Save(&hostdb.Host{Root: root, Start: root, Overrides: maps.Clone(polite), Promoted: true}); err != nil {
				return err
			}
			promoted = append(promoted, candidate)
		}
		return ctx.Err()
	})
	return promoted, err
}

// Reject keeps hosts from being offered again.
func (o Operator) Reject(ctx context.Context, hosts ...hostdb.ExternalHost) error {
	if len(hosts) == 0 {
		return nil
	}
	return hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) error {
		for _, host := range hosts {
			if err := db.Reject(host); err != nil {
				return err
			}
		}
		return nil
	})
}

// Rejected lists the hosts that were rejected.
func (o Operator) Rejected(ctx context.Context) (hosts []hostdb.ExternalHost, err error) {
	err = hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) error {
		rejected, err := db.Rejected()
		hosts = slices.AppendSeq([]hostdb.ExternalHost{}, maps.Keys(rejected))
		return err
	})
	slices.Sort(hosts)
	return hosts, err
}

// Reconsider lets a rejected host be offered again.
func (o Operator) Reconsider(ctx context.Context, typed string) error {
	host, err := ParseExternalHost(typed)
	if err != nil {
		return err
	}
	return hostdb.WithExternal(ctx, o.Home, func(db *hostdb.External) error {
		found, err := db.Reconsider(host)
		if err == nil && !found {
			return mistakef("%s was not rejected; see those that were with: externurls --rejected", host)
		}
		return err
	})
}

// ParseExternalHost reads a host name, or any URL on the host.
func ParseExternalHost(typed string) (hostdb.ExternalHost, error) {
	// A host key may be name:443 or name:80, a port that only one of the schemes spells out.
	if strings.HasSuffix(typed, ":443") && !strings.Contains(typed, "/") {
		typed = "http://" + typed
	} else if strings.HasSuffix(typed, ":80") && !strings.Contains(typed, "/") {
		typed = "https://" + typed
	}
	u, err := parseURL(typed)
	return hostdb.ExternalHost(u.TwinHost()), err
}
