package home

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"webindex/pkg/site"
)

// Search is the table [search].
type Search struct {
	Name      string `toml:"name"`
	Logo      string `toml:"logo"` // relative to etc/
	Color     Color  `toml:"color"`
	DarkColor Color  `toml:"dark-color"`

	// URL is where visitors reach the server, if a reverse proxy stands before it.
	URL PublicURL `toml:"url"`
	// WholePath says that the proxy passes on URL's path, and does not take it off.
	WholePath bool `toml:"whole-path"`
	// Hosts are further names that the server answers to.
	Hosts []HostName `toml:"hosts"`
	// AllowOrigins may read results from pages other than their own.
	AllowOrigins []Origin `toml:"allow-origins"`
	// Collection is the one that is served where none is named.
	Collection string `toml:"collection"`

	CountQueries bool          `toml:"count-queries"`
	Timeout      site.Duration `toml:"timeout"`
	MaxWaiting   int           `toml:"max-waiting"`
}

func defaultSearch() Search {
	return Search{Name: "Search", Color: "#2a56c6", CountQueries: true, Timeout: site.Duration(5 * time.Second), MaxWaiting: 2048}
}

func (s *Search) check() error {
	switch {
	case strings.TrimSpace(s.Name) == "":
		return errors.New("search.name is empty; give the search page a name, or remove the line")
	case s.WholePath && s.URL == "":
		return errors.New(`search.whole-path needs search.url, like url = "https://example.org/search/"`)
	case s.Timeout <= 0:
		return errors.New(`search.timeout must be above 0, like "5s"`)
	case s.MaxWaiting < 0:
		return errors.New("search.max-waiting must be 0 or more")
	}
	return nil
}

// Color is a CSS colour in hexadecimal, or "" for none.
type Color string

// UnmarshalText reads #rgb or #rrggbb, with or without the #.
func (c *Color) UnmarshalText(typed []byte) error {
	digits := strings.TrimPrefix(strings.TrimSpace(string(typed)), "#")
	if valid, _ := regexp.MatchString(`^([[:xdigit:]]{3}){1,2}$`, digits); valid {
		*c = Color("#" + digits)
	} else if len(typed) > 0 {
		return fmt.Errorf(`%q is not a colour; write it like "#2a56c6"`, typed)
	}
	return nil
}

// PublicURL is the address of a folder, ending in a slash, or "" for none.
type PublicURL site.URL

// UnmarshalText reads an address with or without its final slash.
func (p *PublicURL) UnmarshalText(typed []byte) error {
	if len(typed) == 0 {
		return nil
	}
	u, err := site.Parse(string(typed))
	if err == nil {
		*p = PublicURL(u.WithTarget(strings.TrimSuffix(u.Path(), "/") + "/"))
	}
	return err
}

// HostName is a host's name in lower-case ASCII, without a port.
type HostName string

// UnmarshalText reads a name, or takes it from an address.
func (h *HostName) UnmarshalText(typed []byte) error {
	u, err := site.Parse(string(typed))
	if err != nil {
		return fmt.Errorf("%q is not a host name; write it like search.example.org", typed)
	}
	*h = HostName(u.Hostname())
	return nil
}

// Origin is a scheme, host and port as a browser's Origin header has them, or AnyOrigin.
type Origin string

// AnyOrigin stands for every origin.
const AnyOrigin Origin = "*"

// UnmarshalText reads "*" or an address without a path.
func (o *Origin) UnmarshalText(typed []byte) error {
	if *o = Origin(strings.TrimSpace(string(typed))); *o == AnyOrigin {
		return nil
	}
	u, err := site.Parse(string(typed))
	if err != nil {
		return err
	}
	if *o = Origin(u.WithTarget("")); u.Target() != "/" {
		return fmt.Errorf("%q is not an origin, since browsers do not tell one folder of a host from another; write %q", typed, *o)
	}
	return nil
}
