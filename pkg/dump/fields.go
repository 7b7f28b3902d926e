package dump

import (
	"net/textproto"
	"strings"
)

// fields are the named fields of one record. There are about a dozen, so a list is faster than a map.
type fields []field

type field struct{ name, value string }

// parse replaces the fields by those of these lines, up to the first empty one. It reports false if they are malformed.
func (f *fields) parse(lines string) bool {
	*f = (*f)[:0]
	for lines != "" && lines[0] != '\n' && !strings.HasPrefix(lines, "\r\n") {
		end, folded := strings.IndexByte(lines, '\n')+1, false
		for end > 0 && end < len(lines) && isBlank(lines[end]) {
			end, folded = end+max(1, strings.IndexByte(lines[end:], '\n')+1), true
		}
		name, value, named := strings.Cut(lines[:end], ":")
		if !named || name == "" || isBlank(name[0]) {
			return false
		}
		if folded {
			value = unfold(value)
		}
		*f, lines = append(*f, field{name, textproto.TrimString(value)}), lines[end:]
	}
	return lines != ""
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// unfold joins the lines of a value with single spaces.
func unfold(value string) string {
	var joined strings.Builder
	for line := range strings.Lines(value) {
		joined.WriteString(textproto.TrimString(line))
		joined.WriteByte(' ')
	}
	return joined.String()
}

// Get gives the first value of that name, in any case, or "".
func (f fields) Get(name string) string {
	for _, field := range f {
		if len(field.name) == len(name) && (field.name == name || strings.EqualFold(field.name, name)) {
			return field.value
		}
	}
	return ""
}
