package robots

import (
	"fmt"
	"strings"
	"sync"

	"github.com/temoto/robotstxt"

	"webindex/pkg/site"
)

// anchor goes before both patterns and paths, since temoto lets a pattern with
// a wildcard match anywhere. No escaped path holds it.
const anchor = "/^"

type rule struct {
	allow   bool
	line    int
	written string
	pattern string // escaped; * and a final $ are special
	prefix  string // of pattern, up to the first special character

	compile sync.Once
	matcher *robotstxt.Group
}

func newRule(allow bool, written string, line int) *rule {
	pattern := written
	if pattern[0] != '/' && pattern[0] != '*' {
		pattern = "/" + pattern
	}
	pattern, anchored := strings.CutSuffix(pattern, "$")
	pattern = escape(pattern, "$")
	prefix, _, _ := strings.Cut(pattern, "*")
	if anchored {
		pattern += "$"
	}
	return &rule{allow: allow, line: line, written: strings.Clone(written), pattern: pattern, prefix: prefix}
}

// rank is higher for the longer rule, and for Allow on a tie.
func (r *rule) rank() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

// matches compiles a rule only once a path holds all its literal parts, so that a large file stays cheap.
func (r *rule) matches(target string) bool {
	rest, ok := strings.CutPrefix(target, r.prefix)
	if !ok {
		return false
	}
	for literal := range strings.SplitSeq(strings.TrimSuffix(r.pattern[len(r.prefix):], "$"), "*") {
		if _, rest, ok = strings.Cut(rest, literal); !ok {
			return false
		}
	}
	r.compile.Do(func() {
		pattern := r.pattern
		for strings.Contains(pattern, "**") {
			pattern = strings.ReplaceAll(pattern, "**", "*")
		}
		if file, err := robotstxt.FromString("User-agent: *\nDisallow: " + anchor + pattern + "\n"); err == nil {
			r.matcher = file.FindGroup("*")
		}
	})
	if r.matcher == nil {
		return !r.allow
	}
	return !r.matcher.Test(anchor + target)
}

func (r *rule) String() string {
	return fmt.Sprintf("robots.txt line %d: Disallow: %.200s", r.line, strings.ToValidUTF8(r.written, "\ufffd"))
}

// escape puts rules and paths in one percent-encoding, in which the special characters are escaped too.
func escape(text, special string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, c := range []byte(site.NormalizeEscapes(text)) {
		if c <= ' ' || c >= 0x7f || strings.IndexByte("\"#'<>[\\]^`{|}", c) >= 0 || strings.IndexByte(special, c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
