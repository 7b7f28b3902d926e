package home

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Collections are the tables [collection.NAME].
type Collections map[string]Collection

// Collection is a named view of the catalog. Its name, logo and colours, where left out, are those of [search].
type Collection struct {
	Name      string `toml:"name"`
	Logo      string `toml:"logo"`
	Color     Color  `toml:"color"`
	DarkColor Color  `toml:"dark-color"`

	// Sites are domains, groups and URLs. Left out, it is every site that is not private.
	Sites []string `toml:"sites"`
	// Boosts multiply the scores of the pages under each prefix.
	Boosts   map[string]float64 `toml:"boosts"`
	Synonyms [][]string         `toml:"synonyms"`
	// Pins are the URLs that come first for each query.
	Pins map[string][]string `toml:"pins"`
	Safe bool                `toml:"safe"`
	// AllowOrigins may read all of this collection's results.
	AllowOrigins []Origin `toml:"allow-origins"`
}

// Names lists the collections in order.
func (c Collections) Names() []string { return slices.Sorted(maps.Keys(c)) }

func (c Collections) check() error {
	for _, name := range c.Names() {
		if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return fmt.Errorf("the name of [collection.%s] is part of its address; use only small letters, digits, - and _", name)
		}
	}
	return nil
}
