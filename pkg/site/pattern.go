package site

import (
	"errors"
	"fmt"
	"strings"
)

// Pattern excludes URLs by how their path and query start. It is a URL, with or without its scheme, a
// path from the host's root (/private/) or one from the site's root (drafts/).
// * stands for any characters, and a final $ for the URL's end.
type Pattern string

// ParsePattern reads a pattern as a person types it, and escapes it as URLs are.
func ParsePattern(typed string) (Pattern, error) {
	text := strings.TrimSpace(typed)
	if text == "" {
		return "", errors.New("an empty pattern would exclude every page; name a folder, like /private/")
	}
	if isAbsolute(text) {
		u, err := Parse(text)
		return Pattern(u), err
	}
	var escaped strings.Builder
	inQuery := false
	for _, c := range []byte(strings.TrimPrefix(text, "./")) {
		inQuery = inQuery || c == '?'
		if c <= ' ' || c >= 0x7f || strings.IndexByte(`"<>`, c) >= 0 || !inQuery && strings.IndexByte("`{}", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return Pattern(NormalizeEscapes(escaped.String())), nil
}

func isAbsolute(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// onHost reports whether the pattern is a URL of u's host without its scheme, as people type sites and takedowns.
func onHost(pattern string, u URL) bool {
	host, _, hasPath := strings.Cut(pattern, "/")
	return hasPath && strings.ContainsAny(host, ".:") && strings.TrimPrefix(strings.ToLower(host), "www.") == u.TwinHost()
}

// UnmarshalText lets settings files hold patterns as typed.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePattern(string(text))
	return err
}

// Matches reports whether the pattern covers u, a URL of the site at root.
func (p Pattern) Matches(u, root URL) bool {
	pattern, target := string(p), u.Target()
	switch {
	case pattern[0] == '/' || pattern[0] == '*':
	case isAbsolute(pattern):
		if URL(pattern).TwinHost() != u.TwinHost() {
			return false
		}
		pattern = URL(pattern).Target()
	case onHost(pattern, u):
		pattern = pattern[strings.IndexByte(pattern, '/'):]
	default:
		target = strings.TrimPrefix(target, root.Path())
	}
	pattern, anchored := strings.CutSuffix(pattern, "$")
	literal, pattern, wild := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(target, literal)
	if !ok {
		return !wild && len(literal) == len(target)+1 && literal[len(target)] == '/' && strings.HasPrefix(literal, target)
	}
	for wild {
		literal, pattern, wild = strings.Cut(pattern, "*")
		if !wild && anchored {
			return strings.HasSuffix(rest, literal)
		}
		if _, rest, ok = strings.Cut(rest, literal); !ok {
			return false
		}
	}
	return !anchored || rest == ""
}
