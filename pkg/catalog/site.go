package catalog

// A site's value is: the fingerprint of its scope, when it was added, its root
// and start, whether it is promoted and whether received, its pages,
// the first crawl of its hold, counted, and its settings in JSON.

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/codec"
	"webindex/pkg/site"
)

// Site is a site as it stood when the catalog was published.
type Site struct {
	site.Site      // without its Starts
	Received  bool // from a peer, not crawled here
	Pages     int  // in the state indexed

	fingerprint uint64
	added       time.Time
	heldSince   uint32
	counted     site.ID // the last id in the host database when its links to other hosts were counted
}

func (w *Writer) putSite(s *Site) {
	b := codec.AppendTime(codec.AppendUint(nil, s.fingerprint), s.added)
	b = codec.AppendString(codec.AppendString(b, s.Root), s.Start)
	b = codec.AppendUint(codec.AppendUint(b, bit(s.Promoted)), bit(s.Received))
	b = codec.AppendUint(codec.AppendUint(codec.AppendUint(b, s.Pages), s.heldSince), s.counted)
	settings, err := json.Marshal(s.Settings)
	w.note(err)
	w.set(siteKey(siteSpace, s.ID), codec.AppendString(b, settings))
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// readSites lists the sites by id. Most share their settings, so each form of those is decoded once.
func readSites(r pebble.Reader) ([]Site, error) {
	var sites []Site
	decoded := map[string]*site.Settings{}
	err := scan(r, []byte{siteSpace}, func(id, value []byte) error {
		d := codec.NewDecoder(value)
		s := Site{fingerprint: d.Uint(), added: d.Time()}
		s.Root, s.Start = site.URL(d.Text()), site.URL(d.Text())
		s.Promoted, s.Received = d.UpTo(1) == 1, d.UpTo(1) == 1
		s.Pages, s.heldSince, s.counted = d.UpTo(math.MaxInt), uint32(d.Uint()), site.ID(d.Uint())
		text := d.Bytes()
		if len(id) != 4 {
			d.Fail()
		}
		if err := d.Err(); err != nil {
			return err
		}
		settings, known := decoded[string(text)]
		if !known {
			settings = new(site.DefaultSettings())
			if err := decodeJSON(text, settings); err != nil {
				return err
			}
			decoded[string(text)] = settings
		}
		s.ID, s.Settings = site.ID(binary.BigEndian.Uint32(id)), *settings
		if len(sites) == cap(sites) {
			sites = slices.Grow(sites, 3*len(sites)) // append's small steps would copy each of many sites five times
		}
		sites = append(sites, s)
		return nil
	})
	return sites, err
}

func decodeJSON[T any](data []byte, into *T) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: a record of the catalog: %w", codec.ErrCorrupt, err)
	}
	return nil
}
