package home

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"webindex/pkg/site"
)

// Groups is the table [groups]: names for lists of domains, sites and other groups.
type Groups map[string][]string

// Select reads a list of domains, groups and site URLs, parted by commas or
// spaces; "all" picks every site and "none" no site.
func (g Groups) Select(lists ...string) (site.Selection, error) {
	var picked site.Selection
	err := g.expand(&picked, lists, nil, map[string]bool{})
	return picked, err
}

// SplitList gives the items of lists as Select reads them.
func SplitList(lists ...string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

func (g Groups) expand(picked *site.Selection, lists, trail []string, done map[string]bool) error {
	for _, item := range SplitList(lists...) {
		name := strings.ToLower(item)
		members, isGroup := g.find(name)
		switch {
		case name == "all":
			picked.All = true
		case name == "none" || done[name]:
		case isGroup && !slices.Contains(trail, name):
			if err := g.expand(picked, members, append(trail, name), done); err != nil {
				return err
			}
			done[name] = true
		case isGroup && trail[len(trail)-1] != name: // in uk = ["uk", "gg"], the member is the domain
			return fmt.Errorf("the group %s holds itself (%s); remove one of these links", name, strings.Join(append(trail, name), " > "))
		case strings.ContainsAny(item, "/:"):
			u, err := site.Parse(item)
			if err != nil {
				return err
			}
			picked.Folders = append(picked.Folders, u.Folder())
		default:
			domain, err := site.ParseDomain(item)
			if err != nil {
				return err
			}
			picked.Domains = append(picked.Domains, domain)
		}
	}
	return nil
}

func (g Groups) find(name string) ([]string, bool) {
	for group, members := range g {
		if strings.EqualFold(group, name) {
			return members, true
		}
	}
	return nil, false
}

func (g Groups) check() error {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if _, err := g.Select(name); err != nil {
			return fmt.Errorf("groups.%s: %w", name, err)
		}
	}
	return nil
}
