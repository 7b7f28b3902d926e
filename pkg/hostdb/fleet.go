package hostdb

import (
	"fmt"

	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// CheckSpool refuses a broker's spool that another home fills, as in a worker's home:
// its files would be dropped as those of removed sites. List the names before opening the database.
func (db *Hosts) CheckSpool(names []spool.Name) error {
	if !db.onBroker || len(names) == 0 {
		return nil
	}
	last, _, err := get[site.ID](db.store, "last-id")
	for _, name := range names {
		if err == nil && name.Site > last {
			err = fmt.Errorf("the broker's spool belongs to another home: %s is of a site that this one never had; run only workers here, or give this home its own name under [spool]", name)
		}
	}
	return err
}
