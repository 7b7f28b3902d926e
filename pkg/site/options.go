package site

import (
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"

	"webindex/pkg/spelling"
)

// OptionName is a site setting's name, the same as a flag, in the settings file and in a form.
type OptionName string

// OptionKind says how an option is typed.
type OptionKind uint8

// The kinds of option.
const (
	SingleOption OptionKind = iota
	SwitchOption
	ListOption
)

// Option describes one field of Settings, for flags, forms and files alike.
type Option struct {
	Name OptionName
	Kind OptionKind
	Help string
	// Values gives the option's value in the settings, in the form that Overrides take.
	Values func(*Settings) []string
	set    func(*Settings, []string) error
}

// Options lists every site setting.
var Options = []Option{
	single("delay", "pause between two requests to the site's server", func(s *Settings) *Duration { return &s.Delay }, duration),
	single("connections", "connections to the site's server at a time", func(s *Settings) *int { return &s.Connections }, between(1, 64)),
	single("every", "time between crawls", func(s *Settings) *Duration { return &s.Every }, duration),
	toggle("subdomains", "crawl the host's subdomains too", func(s *Settings) *bool { return &s.Subdomains }),
	list("exclude", "leave out URLs whose path starts so; * matches anything, $ the end", func(s *Settings) *[]Pattern { return &s.Exclude }, ParsePattern),
	toggle("whole-scope", "follow links beyond the folders of the start file", func(s *Settings) *bool { return &s.WholeScope }),
	list("start-pages", "files to try, in order, in a start folder that has no page of its own", func(s *Settings) *[]string { return &s.StartPages }, fileName),
	toggle("comment-links", "follow links inside HTML comments", func(s *Settings) *bool { return &s.CommentLinks }),
	single("contact", "mail address that is told before the first crawl", func(s *Settings) *string { return &s.Contact }, mailAddress),
	single("max-pages", "most URLs to fetch in a crawl, for each start folder", func(s *Settings) *int { return &s.MaxPages }, between(1, 1<<30)),
	single("max-depth", "most links between a start and a page", func(s *Settings) *int { return &s.MaxDepth }, between(0, 1<<30)),
	single("max-redirects", "most redirects in a row", func(s *Settings) *int { return &s.MaxRedirects }, between(0, 100)),
	single("max-size", "largest body to read, after decompression", func(s *Settings) *Size { return &s.MaxSize }, bodySize),
	single("max-time", "longest that a crawl may take", func(s *Settings) *Duration { return &s.MaxTime }, positiveDuration),
	single("timeout", "longest that one request may take", func(s *Settings) *Duration { return &s.Timeout }, positiveDuration),
	list("include-selector", "CSS selector of text to index even where it looks like a menu", func(s *Settings) *[]Selector { return &s.IncludeSelectors }, selector),
	list("exclude-selector", "CSS selector of text to leave out", func(s *Settings) *[]Selector { return &s.ExcludeSelectors }, selector),
	single("excerpt", "where excerpts come from: auto, description or body", func(s *Settings) *ExcerptSource { return &s.Excerpt }, excerptSource),
	single("excerpt-start", "CSS selector of the element at which body excerpts start", func(s *Settings) *Selector { return &s.ExcerptStart }, selector),
	toggle("private", "never share with peers; serve only through a collection that names the site", func(s *Settings) *bool { return &s.Private }),
	toggle("adult", "hide the site from collections with the safe filter", func(s *Settings) *bool { return &s.Adult }),
}

// FindOption looks a setting up by name; its error suggests the one that was meant.
func FindOption(name OptionName) (Option, error) {
	if i := slices.IndexFunc(Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return Options[i], nil
	}
	names := make([]string, len(Options))
	for i, option := range Options {
		names[i] = string(option.Name)
	}
	return Option{}, fmt.Errorf("there is no site setting %q; %s", name, spelling.Suggest(string(name), names))
}

func single[T comparable](name OptionName, help string, field func(*Settings) *T, parse func(string) (T, error)) Option {
	return Option{
		Name: name, Kind: SingleOption, Help: help,
		Values: func(s *Settings) []string { return []string{fmt.Sprint(*field(s))} },
		set: func(s *Settings, values []string) (err error) {
			if len(values) != 1 {
				return errors.New("takes exactly one value")
			}
			*field(s), err = parse(strings.TrimSpace(values[0]))
			return err
		},
	}
}

func toggle(name OptionName, help string, field func(*Settings) *bool) Option {
	option := single(name, help, field, func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return false, fmt.Errorf("%q is neither true nor false", text)
	})
	option.Kind = SwitchOption
	return option
}

// list makes an option of many values. Empty ones are skipped, so a lone "" empties the list.
func list[T ~string](name OptionName, help string, field func(*Settings) *[]T, parse func(string) (T, error)) Option {
	return Option{
		Name: name, Kind: ListOption, Help: help,
		Values: func(s *Settings) []string {
			values := []string{}
			for _, value := range *field(s) {
				values = append(values, string(value))
			}
			return values
		},
		set: func(s *Settings, values []string) error {
			*field(s) = nil
			for _, text := range values {
				if text = strings.TrimSpace(text); text == "" {
					continue
				}
				value, err := parse(text)
				if err != nil {
					return err
				}
				*field(s) = append(*field(s), value)
			}
			return nil
		},
	}
}

func duration(text string) (d Duration, err error) {
	err = d.UnmarshalText([]byte(text))
	return d, err
}

func positiveDuration(text string) (Duration, error) {
	d, err := duration(text)
	if err == nil && d == 0 {
		err = errors.New("must be longer than 0")
	}
	return d, err
}

func bodySize(text string) (s Size, err error) {
	if err = s.UnmarshalText([]byte(text)); err == nil && (s < 1 || s > 1<<30) {
		err = fmt.Errorf("%q is not between 1B and 1GB", text)
	}
	return s, err
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}

func fileName(text string) (string, error) {
	if strings.ContainsAny(text, `/\?#,`) {
		return "", fmt.Errorf("%q is not one plain file name, like index.html", text)
	}
	return text, nil
}

func mailAddress(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	address, err := mail.ParseAddress(text)
	if err != nil || strings.HasPrefix(address.Address, "-") {
		return "", fmt.Errorf("%q is not a mail address, like webmaster@example.org", text)
	}
	return address.Address, nil
}

func selector(text string) (Selector, error) {
	if text == "" {
		return "", nil
	}
	if _, err := cascadia.ParseGroup(text); err != nil {
		return "", fmt.Errorf("%q is not a CSS selector: %w", text, err)
	}
	return Selector(text), nil
}

func excerptSource(text string) (ExcerptSource, error) {
	source := ExcerptSource(strings.ToLower(text))
	if source != ExcerptAuto && source != ExcerptDescription && source != ExcerptBody {
		return "", fmt.Errorf("%q is not auto, description or body", text)
	}
	return source, nil
}
