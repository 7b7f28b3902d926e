package site

import (
	"fmt"
	"slices"
	"strings"
)

// Domain is a host name or its last whole labels, in lower-case ASCII: "edu", "example.org".
type Domain string

// ParseDomain reads a domain as a person types it: "EDU", ".edu", "*.example.org".
func ParseDomain(typed string) (Domain, error) {
	name := strings.TrimLeft(strings.TrimSpace(typed), "*.")
	u, err := Parse("http://" + name + "/")
	if err != nil || u.Target() != "/" || u.Host() != u.Hostname() {
		return "", fmt.Errorf("%q is not a domain; write it like edu or example.org", hideCredentials(typed))
	}
	return Domain(u.Hostname()), nil
}

// Holds reports whether the URL's host is the domain or lies under it.
func (d Domain) Holds(u URL) bool {
	rest, ok := strings.CutSuffix(u.Hostname(), string(d))
	return ok && (rest == "" || rest[len(rest)-1] == '.')
}

// Selection picks sites by domain or by address. The zero value picks none.
type Selection struct {
	All     bool     `json:"all,omitempty"`
	Domains []Domain `json:"domains,omitempty"`
	Folders []URL    `json:"folders,omitempty"`
}

// Holds reports whether the selection picks the URL, or the site whose root it is.
func (s Selection) Holds(u URL) bool {
	return s.All ||
		slices.ContainsFunc(s.Domains, func(d Domain) bool { return d.Holds(u) }) ||
		slices.ContainsFunc(s.Folders, func(folder URL) bool { return u.Under(folder) })
}
