package web

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	maxChoices     = 7  // of one filter, in plain sight
	maxMoreChoices = 60 // behind "more"; past that, only the values of the hits are offered
)

// filter is one group of choices beside the results.
type filter struct {
	Label         string
	Choices, More []choice
}

// filterKind is one of the parameters that narrow a search.
type filterKind struct {
	parameter, label, anyLabel string
	describe                   func(value string) string
}

var (
	bySite     = filterKind{"site", "Site", "All sites", describeSite}
	byType     = filterKind{"type", "Type", "All types", describeType}
	byLanguage = filterKind{"lang", "Language", "All languages", describeLanguage}
)

func describeSite(value string) string {
	if u, err := site.Parse(value); err == nil {
		return readable(u)
	}
	return value
}

func describeType(value string) string {
	switch page.Type(value) {
	case page.HTML:
		return "Web pages"
	case page.Plain:
		return "Plain text"
	case page.Markdown:
		return "Markdown"
	}
	return strings.ToUpper(value)
}

// describeLanguage names a language as its speakers do.
func describeLanguage(value string) string {
	if tag, err := language.Parse(value); err == nil {
		if name := display.Self.Name(tag); name != "" {
			return capitalized(name)
		}
	}
	return value
}

func (p *resultsPage) keepFilters(here place) {
	for _, kind := range []filterKind{bySite, byType, byLanguage} {
		values := here[kind.parameter]
		for i, value := range values[:min(len(values), maxSites)] {
			if value != "" {
				others := slices.Concat(values[:i], values[i+1:min(len(values), maxSites)])
				p.Kept = append(p.Kept, field{kind.parameter, value})
				p.Active = append(p.Active, choice{Label: kind.describe(value), Link: here.with(kind.parameter, others...)})
			}
		}
	}
	p.Unfiltered = place{"prefix": here["prefix"]}.with("q", p.Query)
}

func filtersFor(seen *overview, result *Result, here place) []filter {
	var sites []site.URL
	var types []page.Type
	var languages []page.Language
	for _, hit := range result.Hits {
		owner, _, _ := seen.sites.Owner(hit.URL)
		sites, types, languages = append(sites, owner.Root), append(types, hit.Type), append(languages, hit.Language)
	}
	allShown := result.Total == len(result.Hits)
	return slices.DeleteFunc([]filter{
		offer(bySite, seen.Sites, sites, allShown, here),
		offer(byType, seen.Types, types, allShown, here),
		offer(byLanguage, seen.Languages, languages, allShown, here),
	}, func(f filter) bool { return f.Choices == nil })
}

// offer lists a filter's values. Where they are many, those in use and those of the hits come into plain sight.
func offer[Value ~string](kind filterKind, values, ofHits []Value, allShown bool, here place) filter {
	inUse := here[kind.parameter]
	unused := strings.Join(inUse, "") == ""
	if allShown && unused { // any other value would find nothing
		values = slices.DeleteFunc(slices.Clone(values), func(value Value) bool { return !slices.Contains(ofHits, value) })
	}
	if len(values) < 2 {
		return filter{}
	}
	f := filter{Label: kind.label, Choices: []choice{{Label: kind.anyLabel, Link: here.with(kind.parameter), Chosen: unused}}}
	for _, value := range values {
		chosen := slices.Contains(inUse, string(value))
		inSight := len(values) <= maxChoices || chosen || slices.Contains(ofHits, value) && len(f.Choices) <= maxChoices
		if value == "" || !inSight && len(values) > maxMoreChoices {
			continue
		}
		c := choice{Label: kind.describe(string(value)), Link: here.with(kind.parameter, string(value)), Chosen: chosen}
		if inSight {
			f.Choices = append(f.Choices, c)
		} else {
			f.More = append(f.More, c)
		}
	}
	return f
}
