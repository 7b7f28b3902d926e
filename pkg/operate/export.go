package operate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Export gives the whole host list, in the form that Import reads.
func (o Operator) Export(ctx context.Context) ([]byte, error) {
	var list hostList
	err := hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		roster, err := db.Roster()
		if err != nil {
			return err
		}
		for _, host := range roster.Hosts {
			if !host.Removing {
				if current, _ := roster.Site(host.ID); current.Settings.Private {
					host.Override(site.Overrides{"private": {"true"}}) // whatever the other home's settings file says
				}
				list.sites = append(list.sites, listed(host))
			}
		}
		informed, err := db.AllInformed()
		for _, name := range slices.Sorted(maps.Keys(informed)) {
			list.informed = append(list.informed, listedNotice{name, informed[name]})
		}
		list.blocks = roster.Blocks
		return err
	})
	if err == nil {
		list.rejected, err = o.Rejected(ctx)
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n\"version\": %d", hostListVersion)
	err = errors.Join(writeArray(&out, "sites", list.sites), writeArray(&out, "blocks", list.blocks),
		writeArray(&out, "rejected", list.rejected), writeArray(&out, "informed", list.informed))
	out.WriteString("\n}\n")
	return out.Bytes(), err
}

func listed(host *hostdb.Host) listedSite {
	s := listedSite{URL: host.Root, Starts: host.Starts, Promoted: host.Promoted, Disabled: host.Disabled, Source: host.Source}
	if host.Start != host.Root {
		s.Start = host.Start
	}
	s.Settings = map[site.OptionName]settingValues{}
	for name, values := range host.Overrides {
		s.Settings[name] = values
	}
	return s
}

// writeArray puts each item on a line of its own, for grep and diff.
func writeArray[T any](out *bytes.Buffer, key string, items []T) error {
	fmt.Fprintf(out, ",\n%q: [", key)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, item := range items {
		if i > 0 {
			out.Truncate(out.Len() - 1)
			out.WriteByte(',')
		}
		out.WriteString("\n  ")
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	out.WriteByte(']')
	return nil
}
