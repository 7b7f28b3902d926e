package operate

import (
	"context"
	"fmt"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Added is what came of adding a site.
type Added struct {
	ID  site.ID
	URL site.URL // the site's scope
	New bool
	// Caveats say why the site may not be crawled as the operator expects.
	Caveats []string
}

func (a Added) String() string {
	if a.New {
		return "added " + string(a.URL)
	}
	return "already have " + string(a.URL)
}

// Add adds the site whose scope is the folder of the typed URL. If it is there
// already, it gets the overrides.
func (o Operator) Add(ctx context.Context, typed string, overrides site.Overrides) (added Added, err error) {
	start, err := parseURL(typed)
	if err != nil {
		return added, err
	}
	if overrides, err = tidy(overrides); err != nil {
		return added, Mistake{err}
	}
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		host, isNew, err := db.Add(start, overrides)
		if err != nil {
			return err
		}
		blocks, err := db.Blocks()
		added = Added{host.ID, host.Root, isNew, caveats(host, blocks)}
		return err
	})
	return added, err
}

func caveats(host *hostdb.Host, blocks []site.Block) (caveats []string) {
	for _, b := range blocks {
		if b.Covers(host.Start) {
			caveats = append(caveats, fmt.Sprintf("it is blocked (%s); lift that with: hostmanage unblock '%s'", b.Reason, b))
		}
	}
	if host.Disabled {
		caveats = append(caveats, fmt.Sprintf("it is disabled; crawl it again with: hostmanage enable %s", host.Root))
	}
	if host.Source != "" {
		caveats = append(caveats, fmt.Sprintf("it comes from the peer %s; crawl it here with: hostmanage set %s --source local", host.Source, host.Root))
	}
	if host.Promoted {
		caveats = append(caveats, fmt.Sprintf("it was promoted from a link, so it is never fetched from a private address; vouch for it with: hostmanage set %s --promoted=false", host.Root))
	}
	return caveats
}

// tidy checks typed settings, and gives them in their one spelling.
func tidy(typed site.Overrides) (site.Overrides, error) {
	settings, err := site.DefaultSettings().With(typed)
	if err != nil {
		return nil, err
	}
	tidied := site.Overrides{}
	for _, option := range site.Options {
		if _, given := typed[option.Name]; given {
			tidied[option.Name] = option.Values(&settings)
		}
	}
	return tidied, nil
}
