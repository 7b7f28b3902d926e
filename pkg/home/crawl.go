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
	Hosts         Hosts     `toml:"hosts"`
	// Addresses sets the pace for each server in a network, by the network as written.
	Addresses map[string]AddressPace `toml:"address"`
}

// Hosts is the table [crawl.hosts]: addresses for host names, in place of DNS. A name may start with "*.".
type Hosts map[string]netip.Addr

// UnmarshalTOML also reads names that are not in quotes, whose dots make tables within tables.
func (h *Hosts) UnmarshalTOML(table any) error {
	*h = Hosts{}
	return h.add("", table)
}

func (h Hosts) add(name string, value any) error {
	if table, ok := value.(map[string]any); ok {
		for label, inner := range table {
			if err := h.add(strings.TrimPrefix(name+"."+label, "."), inner); err != nil {
				return err
			}
		}
		return nil
	}
	domain, nameErr := site.ParseDomain(name)
	addr, addrErr := netip.ParseAddr(strings.TrimSpace(fmt.Sprint(value)))
	if nameErr != nil || addrErr != nil {
		return fmt.Errorf(`%q = %q is not a host name with its address, like "docs.example.org" = "192.0.2.7"`, name, fmt.Sprint(value))
	}
	if strings.HasPrefix(name, "*.") {
		domain = "*." + domain
	}
	h[string(domain)] = addr.Unmap()
	return nil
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
