package fetch

import (
	"fmt"
	"net/netip"
	"slices"

	"webindex/pkg/home"
)

// Reach says which addresses a request may go to.
type Reach uint8

// The reaches.
const (
	Anywhere Reach = iota // a site that the operator added
	Promoted              // public addresses, and the networks that the settings allow
	Public                // where a sitemap or robots.txt leads to another host
)

func prefixes(networks ...string) (parsed []netip.Prefix) {
	for _, network := range networks {
		parsed = append(parsed, netip.MustParsePrefix(network))
	}
	return parsed
}

// reserved are the networks, beyond those that package netip knows, that do not lead to the public internet.
var reserved = prefixes("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48", "100::/64", "2001::/32", "fec0::/10")

// NAT64 and 6to4 addresses carry an IPv4 address.
var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func isPublic(addr netip.Addr) bool {
	switch b := addr.As16(); {
	case nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(b[2:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// check gives ErrPrivate for an address that is out of reach.
func (r Reach) check(addr netip.Addr, allowed []home.Network) error {
	addr = addr.Unmap().WithZone("")
	switch {
	case r == Anywhere || isPublic(addr):
		return nil
	case r == Public:
		return fmt.Errorf("it leads to another host at %w, %s", ErrPrivate, addr)
	case slices.ContainsFunc(allowed, func(n home.Network) bool { return n.Contains(addr) }):
		return nil
	}
	return fmt.Errorf("a promoted site is not fetched from %w, %s, unless crawl.allow-networks names it", ErrPrivate, addr)
}
