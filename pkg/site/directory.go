package site

import "strings"

// Directory finds the site that owns a URL, in time that does not grow with the number of hosts.
type Directory struct {
	byHost map[string][]Bounds
}

// NewDirectory indexes the bounds of all sites.
func NewDirectory(all []Bounds) *Directory {
	d := &Directory{byHost: map[string][]Bounds{}}
	for _, b := range all {
		host := b.Root.TwinHost()
		d.byHost[host] = append(d.byHost[host], b)
	}
	return d
}

// Owner gives the most specific site that holds u, and u in that site's spelling.
func (d *Directory) Owner(u URL) (owner Bounds, spelled URL, ok bool) {
	for host, more := u.TwinHost(), true; more && !ok; _, host, more = strings.Cut(host, ".") {
		for _, b := range d.byHost[host] {
			if own, inside := b.Spell(u); inside && (!ok || b.Narrower(owner)) {
				owner, spelled, ok = b, own, true
			}
		}
	}
	return owner, spelled, ok
}

// OnHost lists the sites on the URL's host or its twins.
func (d *Directory) OnHost(u URL) []Bounds { return d.byHost[u.TwinHost()] }

// Inner lists the more specific sites that take URLs away from outer, in no fixed order.
func (d *Directory) Inner(outer Bounds) []Bounds {
	var inner []Bounds
	for _, b := range d.byHost[outer.Root.TwinHost()] {
		if b.Root.Under(outer.Root) && b.Narrower(outer) {
			inner = append(inner, b)
		}
	}
	if outer.Subdomains {
		suffix := "." + outer.Root.TwinHost()
		for host, sites := range d.byHost {
			if strings.HasSuffix(host, suffix) {
				inner = append(inner, sites...)
			}
		}
	}
	return inner
}
