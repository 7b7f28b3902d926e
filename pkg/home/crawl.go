package home

import (
	"fmt"
	"net/mail"
	"net/netip"
	"strings"

	"webindex/pkg/site"
)

// Crawl is the table [crawl].
type Crawl struct {
	// ContactURL is a page about this crawler and its operator, named in the User-Agent header.
	ContactURL string `toml:"contact-url"`
	// From is the operator's mail address: the From header, and where replies to etc/inform_web go.
	From string `toml:"from"`
	// CAFile holds certificates, in PEM, that are trusted beside the system's.
	CAFile string `toml:"ca-file"`
	// TotalConnections is how many sites one retrieve crawls at a time.
	TotalConnections int `toml:"total-connections"`
	// AllowNetworks are the private networks that promoted sites may be fetched from.
	AllowNetworks []Network `toml:"allow-networks"`
	// Hosts gives host names their addresses in place of DNS. A name may start with "*.".
	Hosts map[string]netip.Addr `toml:"hosts"`
	// Addresses sets the pace for each server in a network, by the network as written.
	Addresses map[string]AddressPace `toml:"address"`
}

// AddressPace is a table [crawl.address."NETWORK"]; what it leaves out follows the sites.
type AddressPace struct {
	Delay       *site.Duration `toml:"delay"`
	Connections *int           `toml:"connections"`
}

// Network is a range of addresses, written as 10.0.0.0/8 or as one address.
type Network struct{ netip.Prefix }

// UnmarshalText reads a network.
func (n *Network) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if addr, err := netip.ParseAddr(text); err == nil {
		n.Prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
	} else if n.Prefix, err = netip.ParsePrefix(text); err != nil {
		return fmt.Errorf("%q is not a network; write it like 192.0.2.7 or 10.0.0.0/8", text)
	}
	return nil
}

func defaultCrawl() Crawl { return Crawl{TotalConnections: 2500} }

// check also puts the values in their one spelling.
func (c *Crawl) check() error {
	if c.ContactURL != "" {
		u, err := site.Parse(c.ContactURL)
		if err != nil {
			return fmt.Errorf("crawl.contact-url: %w", err)
		}
		c.ContactURL = string(u)
	}
	if c.From != "" {
		address, err := mail.ParseAddress(c.From)
		if err != nil {
			return fmt.Errorf("crawl.from: %q is not a mail address, like search@example.org", c.From)
		}
		c.From = address.Address
	}
	if c.TotalConnections < 1 {
		return fmt.Errorf("crawl.total-connections is %d; it must be at least 1", c.TotalConnections)
	}
	hosts := make(map[string]netip.Addr, len(c.Hosts))
	for name, addr := range c.Hosts {
		domain, err := site.ParseDomain(name)
		if err != nil || !addr.IsValid() {
			return fmt.Errorf(`crawl.hosts: %q needs to be a host name with an address, like "docs.example.org" = "192.0.2.7"`, name)
		}
		if strings.HasPrefix(name, "*.") {
			domain = "*." + domain
		}
		hosts[string(domain)] = addr.Unmap()
	}
	if len(hosts) > 0 {
		c.Hosts = hosts
	}
	for written, pace := range c.Addresses {
		if err := new(Network).UnmarshalText([]byte(written)); err != nil {
			return fmt.Errorf(`crawl.address: %w, in quotes: [crawl.address."192.0.2.7"]`, err)
		}
		if n := pace.Connections; n != nil && (*n < 1 || *n > 64) {
			return fmt.Errorf("crawl.address.%q: connections is %d; it must be from 1 to 64", written, *n)
		}
	}
	return nil
}

// Pinned gives the address that [crawl.hosts] has for a host name.
func (c *Crawl) Pinned(hostname string) (netip.Addr, bool) {
	addr, ok := c.Hosts[hostname]
	for more := len(c.Hosts) > 0; more && !ok; {
		_, hostname, more = strings.Cut(hostname, ".")
		addr, ok = c.Hosts["*."+hostname]
	}
	return addr, ok
}

// PaceAt gives the table of the narrowest network that holds the address.
func (c *Crawl) PaceAt(addr netip.Addr) (pace AddressPace) {
	bits := -1
	for written, candidate := range c.Addresses {
		var network Network
		if network.UnmarshalText([]byte(written)) == nil && network.Contains(addr) && network.Bits() > bits {
			pace, bits = candidate, network.Bits()
		}
	}
	return pace
}
