// Package site answers: what is a URL's one spelling, which site does it
// belong to, and how is that site set up?
package site

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxURLLength is the longest URL that webindex records, in bytes.
const MaxURLLength = 4096

// URL is an absolute http or https URL in its one spelling: as a browser
// serialises it, with no fragment, credentials, session id or tracking
// parameter, and one form of each percent-escape. It always has a path.
type URL string

// Parse reads a URL as a person types it. Without a scheme it is https, but
// http for localhost, an IP address or a port other than 443.
func Parse(typed string) (URL, error) {
	text := strings.TrimSpace(typed)
	fail := func(why string) (URL, error) {
		return "", fmt.Errorf("%q is not a web address: %s; write it like https://docs.example.org/guide/", hideCredentials(text), why)
	}
	scheme, _, hasScheme := strings.Cut(text, "://")
	hasScheme = hasScheme && !strings.ContainsAny(scheme, "/?#")
	full := text
	switch {
	case text == "":
		return fail("it is empty")
	case len(text) > MaxURLLength:
		text = text[:60] + "…"
		return fail(fmt.Sprintf("it is longer than %d bytes", MaxURLLength))
	case hasScheme && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https"):
		return fail("only http and https are crawled")
	case !hasScheme && (strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//")):
		return fail("it has no host name")
	case !hasScheme:
		full = "http://" + strings.TrimPrefix(text, "//")
	}
	parsed, err := whatwg.Parse(full)
	if err != nil || !plausibleHost(parsed.Hostname()) {
		return fail("its host name or port is not valid")
	}
	if parsed.Username() != "" || parsed.Password() != "" {
		return fail("it holds a user name or password, and password-protected pages are not indexed")
	}
	if !hasScheme {
		name := parsed.Hostname()
		if name == "http" || name == "https" {
			return fail("its scheme is not followed by ://")
		}
		authority := URL(full + "/")
		_, isAddr := URL("http://" + name + "/").Addr()
		if parsed.Port() == "443" || authority.Host() == authority.Hostname() && !isAddr && name != "localhost" {
			parsed.SetProtocol("https")
		}
	}
	u, ok := spell(parsed)
	if !ok {
		return fail(fmt.Sprintf("it is longer than %d bytes", MaxURLLength))
	}
	return u, nil
}

// plausibleHost refuses names that the URL standard admits but DNS cannot hold.
func plausibleHost(name string) bool {
	if strings.HasPrefix(name, "[") {
		return true
	}
	for label := range strings.SplitSeq(strings.TrimSuffix(name, "."), ".") {
		odd := strings.ContainsFunc(label, func(r rune) bool {
			return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
		if label == "" || odd {
			return false
		}
	}
	return true
}

func hideCredentials(text string) string {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return text
	}
	start := 0
	if i := strings.Index(text[:at], "://"); i >= 0 {
		start = i + len("://")
	}
	return text[:start] + "…" + text[at:]
}

func (u URL) split() (scheme, host, target string) {
	scheme, rest, _ := strings.Cut(string(u), "://")
	slash := strings.IndexByte(rest, '/')
	if slash < 0 {
		return scheme, rest, ""
	}
	return scheme, rest[:slash], rest[slash:]
}

// Scheme is "http" or "https".
func (u URL) Scheme() string { scheme, _, _ := u.split(); return scheme }

// Host is the host name with its port, where that is not the scheme's own.
func (u URL) Host() string { _, host, _ := u.split(); return host }

// Hostname is the host without its port; an IPv6 address keeps its brackets.
func (u URL) Hostname() string {
	host := u.Host()
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[:colon]
	}
	return host
}

// Port is the port to dial.
func (u URL) Port() string {
	if port := u.Host()[len(u.Hostname()):]; port != "" {
		return port[1:]
	}
	if u.Scheme() == "https" {
		return "443"
	}
	return "80"
}

// Addr is the host as an IP address, if it is written as one.
func (u URL) Addr() (netip.Addr, bool) {
	addr, err := netip.ParseAddr(strings.Trim(u.Hostname(), "[]"))
	return addr, err == nil
}

// Target is the path with its query.
func (u URL) Target() string { _, _, target := u.split(); return target }

// Path is the path without its query.
func (u URL) Path() string { path, _, _ := strings.Cut(u.Target(), "?"); return path }

// WithTarget is the URL of another path and query, already in their one
// spelling, on the same scheme, host and port.
func (u URL) WithTarget(target string) URL { return u[:len(u)-len(u.Target())] + URL(target) }

// Parent is the folder that relative links on this page resolve against.
func (u URL) Parent() URL {
	return u[:len(u)-len(u.Target())+strings.LastIndexByte(u.Path(), '/')+1]
}

// Folder is the folder that a person means by this URL: /physics, /v3.11 and
// /~j.doe are folders themselves, and /a/b.html is in /a/.
func (u URL) Folder() URL {
	parent := u.Parent()
	last := u.Path()[len(parent.Path()):]
	dot := strings.LastIndexByte(last, '.')
	isFile := dot >= 0 && dot+2 < len(last) && unicode.IsLetter(rune(last[dot+1])) && last[0] != '~'
	if last == "" || isFile {
		return parent
	}
	return parent + URL(last) + "/"
}
