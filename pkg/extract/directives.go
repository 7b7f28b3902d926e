package extract

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// agent is the name by which a page addresses this crawler.
const agent = "webindex"

// directives are what a page asks of robots.
type directives struct {
	noIndex   string // who asked, in plain words; or ""
	noFollow  bool
	noSnippet bool
}

func headerDirectives(header http.Header) (d directives) {
	for _, list := range header["X-Robots-Tag"] {
		d.obey(list, "its X-Robots-Tag header")
	}
	return d
}

// Restrictions tells what the X-Robots-Tag headers of a response ask of us: why
// the page may not be indexed, or ""; and whether they restrict anything at all.
func Restrictions(header http.Header) (noIndex string, restricted bool) {
	d := headerDirectives(header)
	return d.noIndex, d != directives{}
}

// Directives that take a value after a colon; any other word before one names a robot.
var valuedDirectives = wordSet[string]("max-snippet max-image-preview max-video-preview unavailable_after")

var robotName = regexp.MustCompile(`^[a-z][a-z0-9_./-]*$|^\*$`)

// obey applies a robots meta tag's content or an X-Robots-Tag header, in which
// "name:" addresses the directives that follow to one robot.
func (d *directives) obey(list, origin string) {
	ours := true
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		name, value, found := strings.Cut(item, ":")
		if name = strings.TrimSpace(name); found && !valuedDirectives[name] && robotName.MatchString(name) {
			product, _, _ := strings.Cut(name, "/")
			ours, item = product == agent || name == "*" || name == "robots", value
		}
		if !ours {
			continue
		}
		if strings.ReplaceAll(item, " ", "") == "max-snippet:0" {
			d.noSnippet = true
		}
		if name, _, found := strings.Cut(item, ":"); found && valuedDirectives[strings.TrimSpace(name)] {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(item, ";", " ")) {
			if word == "noindex" || word == "none" {
				d.noIndex = origin + " says " + word
			}
			d.noFollow = d.noFollow || word == "nofollow" || word == "none"
			d.noSnippet = d.noSnippet || word == "nosnippet"
		}
	}
}

var refreshSyntax = regexp.MustCompile(`(?is)^\s*(?:(\d+)[\d.]*|\.[\d.]*)(?:$|[\s;,]\s*[;,]?\s*(?:url\s*=\s*)?(.*))`)

// parseRefresh reads "5; url=next.html" as the HTML standard does.
func parseRefresh(content string) (seconds int, href string, ok bool) {
	parts := refreshSyntax.FindStringSubmatch(content)
	if parts == nil {
		return 0, "", false
	}
	seconds, _ = strconv.Atoi(parts[1]) // 0 if absent, the largest int if too long
	href = parts[2]
	if strings.HasPrefix(href, `"`) || strings.HasPrefix(href, "'") {
		href, _, _ = strings.Cut(href[1:], href[:1])
	}
	return seconds, href, true
}

var (
	headerLink   = regexp.MustCompile(`<([^<>]*)>((?:"[^"]*"|[^",])*)`)
	canonicalRel = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:canonical\b|"(?:[^"]*\s)?canonical[\s"])`)
)

// headerCanonical gives the target of rel=canonical in Link headers, or "".
func headerCanonical(headers []string) string {
	for _, header := range headers {
		for _, link := range headerLink.FindAllStringSubmatch(header, -1) {
			if canonicalRel.MatchString(link[2]) {
				return link[1]
			}
		}
	}
	return ""
}
