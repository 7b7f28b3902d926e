package site

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Settings is how a site is crawled, read and shown. Options describes each field.
type Settings struct {
	Delay            Duration      `json:"delay"`
	Connections      int           `json:"connections"`
	Every            Duration      `json:"every"`
	Subdomains       bool          `json:"subdomains"`
	Exclude          []Pattern     `json:"exclude"`
	WholeScope       bool          `json:"whole-scope"`
	StartPages       []string      `json:"start-pages"`
	CommentLinks     bool          `json:"comment-links"`
	Contact          string        `json:"contact"`
	MaxPages         int           `json:"max-pages"`
	MaxDepth         int           `json:"max-depth"`
	MaxRedirects     int           `json:"max-redirects"`
	MaxSize          Size          `json:"max-size"`
	MaxTime          Duration      `json:"max-time"`
	Timeout          Duration      `json:"timeout"`
	IncludeSelectors []Selector    `json:"include-selector"`
	ExcludeSelectors []Selector    `json:"exclude-selector"`
	Excerpt          ExcerptSource `json:"excerpt"`
	ExcerptStart     Selector      `json:"excerpt-start"`
	Private          bool          `json:"private"`
	Adult            bool          `json:"adult"`
}

// Selector is a CSS selector that is known to compile.
type Selector string

// ExcerptSource says where a site's excerpts come from.
type ExcerptSource string

// The sources of an excerpt.
const (
	ExcerptAuto        ExcerptSource = "auto"
	ExcerptDescription ExcerptSource = "description"
	ExcerptBody        ExcerptSource = "body"
)

// DefaultSettings are in force where neither the settings file nor the site says otherwise.
func DefaultSettings() Settings {
	return Settings{
		Delay:       Duration(time.Second),
		Connections: 1,
		Every:       Duration(day),
		StartPages: []string{"index.html", "index.htm", "home.html", "home.htm", "personal.html",
			"resume.html", "my_business.html", "my_assoc.html", "wsb.html", "store.html"},
		CommentLinks: true,
		MaxPages:     2_000_000,
		MaxDepth:     10_000,
		MaxRedirects: 10,
		MaxSize:      32 << 20,
		MaxTime:      Duration(30 * day),
		Timeout:      Duration(time.Minute),
		Excerpt:      ExcerptAuto,
	}
}

// Overrides are settings as an operator gave them, by option; a list option has many values.
type Overrides map[OptionName][]string

// With gives the settings with the overrides applied, or an error that names the one at fault.
func (s Settings) With(overrides Overrides) (Settings, error) {
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		option, err := FindOption(name)
		if err != nil {
			return s, err
		}
		if err := option.set(&s, overrides[name]); err != nil {
			return s, fmt.Errorf("%s: %w", name, err)
		}
	}
	return s, nil
}
