package operate

import (
	"context"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Add adds the site whose scope is the folder of the typed URL. If it is there
// already, Add gives that one, with the overrides applied.
func (o Operator) Add(ctx context.Context, typed string, overrides site.Overrides) (host *hostdb.Host, added bool, err error) {
	start, err := parseURL(typed)
	if err != nil {
		return nil, false, err
	}
	if _, err := o.defaults().With(overrides); err != nil {
		return nil, false, Mistake{err}
	}
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		host, added, err = db.Add(start, overrides)
		return err
	})
	return host, added, err
}
