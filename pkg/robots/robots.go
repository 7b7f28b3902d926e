// Package robots answers: may we fetch this, and how fast? It reads robots.txt by RFC 9309.
//
// temoto/robotstxt only matches single rules here: given a whole file, it
// chooses groups and ranks rules in ways that open paths which sites forbid.
package robots

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxSize is how much of a file is read.
	MaxSize = 500 << 10
	// MaxDelay is the longest Crawl-delay; a longer one counts as this.
	MaxDelay = 24 * time.Hour
)

// Rules is what a robots.txt says to one agent. The zero value allows
// everything. It is safe for concurrent use.
type Rules struct {
	Delay    time.Duration // Crawl-delay
	Sitemaps []string      // as written
	rules    []*rule       // the one that wins comes first
}

// group gathers all groups that name one agent.
type group struct {
	named, open bool
	rules       []*rule
	delay       time.Duration
}

// Parse reads a file for the agent with this product token. Lines that it cannot read are skipped.
func Parse(file []byte, agent string) *Rules {
	if len(file) > MaxSize {
		// Half of an Allow line would allow more than the whole.
		file = file[:bytes.LastIndexAny(file[:MaxSize+1], "\r\n")+1]
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(file), "\ufeff"))
	var own, all group
	var sitemaps []string
	inRules := false
	for i, line := range strings.Split(text, "\n") {
		switch key, value := splitLine(line); key {
		case "user-agent", "useragent", "user agent":
			if inRules {
				own.open, all.open, inRules = false, false, false
			}
			if token := productToken(value); token == "*" {
				all.named, all.open = true, true
			} else if token != "" && strings.EqualFold(token, agent) {
				own.named, own.open = true, true
			}
		case "allow", "disallow":
			inRules = true
			if value != "" && (own.open || all.open) {
				r := newRule(key == "allow", value, i+1)
				own.add(r)
				all.add(r)
			}
		case "crawl-delay":
			own.slow(value)
			all.slow(value)
		case "sitemap":
			if value != "" {
				sitemaps = append(sitemaps, strings.Clone(value))
			}
		}
	}
	if !own.named {
		own = all
	}
	slices.SortStableFunc(own.rules, func(a, b *rule) int { return cmp.Compare(b.rank(), a.rank()) })
	return &Rules{Delay: own.delay, Sitemaps: sitemaps, rules: own.rules}
}

// splitLine gives a line's key in lower case, and its value. The colon may be missing between two words.
func splitLine(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if !found {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// productToken is "*", or the name in a value such as "Bot/1.0".
func productToken(value string) string {
	if value == "*" || strings.HasPrefix(value, "* ") || strings.HasPrefix(value, "*\t") {
		return "*"
	}
	rest := strings.TrimLeftFunc(value, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' || r == '-' || r == '_' })
	return value[:len(value)-len(rest)]
}

func (g *group) add(r *rule) {
	if g.open {
		g.rules = append(g.rules, r)
	}
}

func (g *group) slow(value string) {
	seconds, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(value, "s "), ",", ".", 1), 64)
	if g.open && err == nil && seconds > 0 {
		g.delay = max(g.delay, time.Duration(math.Round(min(seconds, MaxDelay.Seconds())*float64(time.Second))))
	}
}

// Allows reports whether a path with its query may be fetched and, if not, which line forbids it.
func (r *Rules) Allows(target string) (allowed bool, line string) {
	if len(r.rules) == 0 || target == "/robots.txt" {
		return true, ""
	}
	target = escape(target, "*$")
	for _, rule := range r.rules {
		if rule.matches(target) {
			if rule.allow {
				break
			}
			return false, rule.String()
		}
	}
	return true, ""
}
