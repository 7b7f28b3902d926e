package hostdb

import (
	"fmt"

	"webindex/pkg/site"
)

// Roster is a copy of the host database that stays good after it is closed.
type Roster struct {
	Hosts     []*Host // by id
	Blocks    []site.Block
	Directory *site.Directory // of the sites that are not being removed
	sites     map[site.ID]site.Site
}

// Roster reads all sites and blocks.
func (db *Hosts) Roster() (*Roster, error) {
	hosts, err := db.All()
	if err != nil {
		return nil, err
	}
	r := &Roster{Hosts: hosts, sites: make(map[site.ID]site.Site, len(hosts))}
	bounds := make([]site.Bounds, 0, len(hosts))
	for _, host := range hosts {
		s, err := host.Site(db.defaults)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", host.Root, err)
		}
		if r.sites[host.ID] = s; !host.Removing {
			bounds = append(bounds, s.Bounds())
		}
	}
	r.Directory = site.NewDirectory(bounds)
	r.Blocks, err = db.Blocks()
	return r, err
}

// Site gives one of the roster's sites, with the settings in force.
func (r *Roster) Site(id site.ID) (site.Site, bool) {
	s, ok := r.sites[id]
	return s, ok
}

// Scope gives the scope of one of the roster's sites.
func (r *Roster) Scope(id site.ID) site.Scope {
	return site.NewScope(r.sites[id], r.Directory, r.Blocks)
}
