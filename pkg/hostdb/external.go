package hostdb

// The keys of exturls_db. ID is a site's id in ten digits, and HOST an
// ExternalHost. It may hold millions, so values are in package codec's form.
//
//	site/ID               XXH3-128 of all the site's evidence, absent while that is being replaced
//	from/ID/HOST          nothing; it lists the site's link/ keys
//	link/HOST/ID          Evidence: pages, endorsed (0 or 1), folder, the sample's URL, text and page
//	host/HOST             first seen, then the sums of its link/ keys: sites, pages
//	rank/SSSSPPPPHOST     nothing; those sums as complemented big-endian uint32, so that the most linked sort first
//	rejected/HOST         when the operator rejected it, in JSON

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/site"
)

// External is the open external-URL database.
type External struct {
	*store
	ctx context.Context
	now time.Time
}

// WithExternal opens the external-URL database around use, as With does the
// host database; never call one inside the other. Large changes are committed
// in steps, and repeating a call that failed finishes its work.
func WithExternal(ctx context.Context, h *home.Home, use func(*External) error) error {
	return withStore(ctx, h, "exturls_db", func(s *store) error { return use(&External{s, ctx, time.Now()}) })
}

// maxStep is how many bytes of changes Replace gathers before it commits them.
const maxStep = 4 << 20

// Replace makes links all that the site says about external hosts. It writes nothing if nothing changed.
func (db *External) Replace(id site.ID, links *Outlinks) error {
	hosts := slices.Sorted(maps.Keys(links.hosts))
	siteKey, digest := fmt.Sprintf("site/%010d", id), links.digest(hosts)
	stored, err := db.raw(siteKey)
	if err != nil || stored != nil && bytes.Equal(stored, digest) {
		return err
	}
	if stored != nil {
		if err := db.remove(siteKey); err != nil {
			return err
		}
	}
	recorded := map[ExternalHost]bool{}
	err = db.each(fromKey(id, ""), func(rest, _ []byte) (bool, error) {
		host := ExternalHost(rest)
		if recorded[host] = true; links.hosts[host] == nil {
			hosts = append(hosts, host)
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	for _, host := range hosts {
		var now Evidence
		if sum := links.hosts[host]; sum != nil {
			now = sum.Evidence
		}
		if err := db.setEvidence(id, host, recorded[host], now); err != nil {
			return err
		}
		if db.batch.Len() > maxStep {
			if err := cmp.Or(db.commit(), db.ctx.Err()); err != nil {
				return err
			}
		}
	}
	if digest == nil {
		return nil
	}
	return db.set(siteKey, digest)
}

// digest hashes the evidence on these hosts; it is nil for none.
func (o *Outlinks) digest(hosts []ExternalHost) []byte {
	if len(hosts) == 0 {
		return nil
	}
	hash, b := xxh3.New(), []byte(nil)
	for _, host := range hosts {
		b = o.hosts[host].append(b[:0])
		_, _ = hash.Write(b)
	}
	sum := hash.Sum128().Bytes()
	return sum[:]
}

// Drop forgets all that a removed site said about external hosts.
func (db *External) Drop(id site.ID) error { return db.Replace(id, &Outlinks{}) }

func fromKey(id site.ID, host ExternalHost) string { return fmt.Sprintf("from/%010d/%s", id, host) }

// setEvidence changes one site's word on one host, and the host's sums with it. No pages means no word.
func (db *External) setEvidence(id site.ID, host ExternalHost, recorded bool, now Evidence) (err error) {
	linkKey := fmt.Sprintf("link/%s/%010d", host, id)
	var was Evidence
	if recorded {
		stored, err := db.raw(linkKey)
		if err == nil {
			was, err = decodeEvidence(stored)
		}
		if err != nil || was == now {
			return err
		}
	}
	if now.Pages == 0 {
		err = db.remove(fromKey(id, host), linkKey)
	} else {
		err = cmp.Or(db.set(fromKey(id, host), nil), db.set(linkKey, now.append(nil)))
	}
	if err != nil || was.Pages == now.Pages {
		return err
	}
	return db.recount(host, min(now.Pages, 1)-min(was.Pages, 1), now.Pages-was.Pages)
}

// standing is the value of a host/ key.
type standing struct {
	firstSeen    time.Time
	sites, pages int
}

func (db *External) standing(host ExternalHost) (standing, error) {
	stored, err := db.raw("host/" + string(host))
	if stored == nil {
		return standing{firstSeen: db.now}, err
	}
	d := codec.NewDecoder(stored)
	s := standing{d.Time(), d.UpTo(math.MaxInt), d.UpTo(math.MaxInt)}
	return s, d.Err()
}

const rankDigits = 8

func (s standing) rankKey(host ExternalHost) string {
	key := binary.BigEndian.AppendUint32([]byte("rank/"), ^uint32(s.sites))
	return string(binary.BigEndian.AppendUint32(key, ^uint32(min(s.pages, math.MaxInt32)))) + string(host)
}

func (db *External) recount(host ExternalHost, moreSites, morePages int) error {
	s, err := db.standing(host)
	if err == nil && s.sites > 0 {
		err = db.remove(s.rankKey(host))
	}
	if err != nil {
		return err
	}
	s.sites += moreSites
	s.pages += morePages
	if s.sites <= 0 {
		return db.remove("host/" + string(host))
	}
	if err := db.set(s.rankKey(host), nil); err != nil {
		return err
	}
	return db.set("host/"+string(host), codec.AppendUint(codec.AppendUint(codec.AppendTime(nil, s.firstSeen), s.sites), s.pages))
}

func (e Evidence) append(b []byte) []byte {
	endorsed := 0
	if e.Endorsed {
		endorsed = 1
	}
	b = codec.AppendString(codec.AppendUint(codec.AppendUint(b, e.Pages), endorsed), e.Folder)
	return codec.AppendString(codec.AppendString(codec.AppendString(b, e.Sample.URL), e.Sample.Text), e.Sample.From)
}

func decodeEvidence(stored []byte) (Evidence, error) {
	d := codec.NewDecoder(stored)
	e := Evidence{d.UpTo(math.MaxInt32), d.UpTo(1) == 1, d.Text(), Citation{site.URL(d.Text()), d.Text(), site.URL(d.Text())}}
	if e.Folder == "" || e.Folder[0] != '/' {
		d.Fail()
	}
	return e, d.Err()
}
