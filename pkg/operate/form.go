package operate

import (
	"slices"
	"strings"

	"webindex/pkg/site"
)

// Common reports whether a form shows the option at once, rather than among its further settings.
func Common(option site.Option) bool {
	return slices.Contains([]site.OptionName{"delay", "every", "exclude"}, option.Name)
}

// FieldValues reads what was typed in an option's field; a list has a value on each line.
func FieldValues(option site.Option, typed string) []string {
	if option.Kind != site.ListOption {
		return []string{strings.TrimSpace(typed)}
	}
	values := []string{}
	for line := range strings.Lines(typed) {
		if line = strings.TrimSpace(line); line != "" {
			values = append(values, line)
		}
	}
	return values
}
