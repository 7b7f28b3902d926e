package operate

import (
	"context"
	"fmt"
	"slices"

	"webindex/pkg/hostdb"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// SetStarts makes a site's starts match a start file's text.
func (o Operator) SetStarts(ctx context.Context, target Target, name, text string) ([]Outcome, error) {
	return o.edit(ctx, target, func(_ *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		current, err := host.Site(o.defaults())
		if err != nil {
			return nil, err
		}
		starts, err := readStarts(current.Bounds(), name, text)
		if err != nil {
			return nil, err
		}
		// With no starts the whole site would be crawled, the opposite of what an emptied file means.
		if len(starts) == 0 {
			return nil, mistakef("%s lists no start; to drop every page use hostmanage remove, and to crawl the whole site, hostmanage starts --clear", name)
		}
		return replaceStarts(host, starts), staying(host)
	})
}

// ClearStarts has a site crawled whole again, from the URL that was added.
func (o Operator) ClearStarts(ctx context.Context, target Target) ([]Outcome, error) {
	return o.edit(ctx, target, func(_ *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		if len(host.Starts) == 0 {
			return nil, nil
		}
		host.Starts, host.Early = nil, true
		return []string{"no start file; the whole site is crawled"}, staying(host)
	})
}

func readStarts(bounds site.Bounds, name, text string) (starts []site.URL, err error) {
	err = eachEntry(name, text, func(entry string) error {
		start, err := parseStart(bounds, entry)
		starts = append(starts, start)
		return err
	})
	return starts, err
}

func parseStart(bounds site.Bounds, entry string) (site.URL, error) {
	u, err := parseWithin(bounds.Root, entry)
	if err != nil {
		return "", err
	}
	start, inside := bounds.Spell(u)
	if !inside {
		return "", fmt.Errorf("%s is outside the site %s; remove the line or, if it means a folder of the site, write its whole URL", u, bounds.Root)
	}
	if start+"/" == start.Folder() {
		start += "/"
	}
	return start, nil
}

func replaceStarts(host *hostdb.Host, starts []site.URL) []string {
	slices.Sort(starts)
	starts = slices.Compact(starts)
	kept := 0
	for _, old := range host.Starts {
		if _, found := slices.BinarySearch(starts, old); found {
			kept++
		}
	}
	added, dropped := len(starts)-kept, len(host.Starts)-kept
	host.Starts, host.Early = starts, host.Early || added > 0
	changes := []string{fmt.Sprintf("%s, %d new, %d dropped", program.Count(len(starts), "start"), added, dropped)}
	if dropped > 0 {
		changes = append(changes, "their pages go at the next update")
	}
	return changes
}
