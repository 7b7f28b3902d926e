package operate

import (
	"context"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Details is all that the host database says of one site.
type Details struct {
	Summary
	Start    site.URL      `json:"start"`
	Starts   []site.URL    `json:"starts,omitempty"`
	Added    time.Time     `json:"added"`
	Settings site.Settings `json:"settings"` // in force
	// Own are the settings that do not follow the settings file.
	Own    site.Overrides `json:"own_settings,omitempty"`
	Blocks []site.Block   `json:"blocks,omitempty"`
}

// Show describes the one site that the target names.
func (o Operator) Show(ctx context.Context, target Target) (details Details, err error) {
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		hosts, err := o.resolve(db, target)
		if err != nil {
			return err
		}
		host := hosts[0]
		current, err := host.Site(o.defaults())
		if err != nil {
			return err
		}
		peers, err := db.Peers()
		if err != nil {
			return err
		}
		blocks, err := db.Blocks()
		details = Details{
			Summary: summarize(host, current.Settings, peers, time.Now()),
			Start:   host.Start, Starts: host.Starts, Added: host.Added, Settings: current.Settings, Own: host.Overrides,
			Blocks: site.NewScope(current, site.NewDirectory(nil), blocks).Blocks,
		}
		return err
	})
	return details, err
}

// Site names one site as it was typed.
func Site(typed string) Target { return Target{Sites: []string{typed}} }
