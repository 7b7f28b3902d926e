package site

import (
	"fmt"
	"strings"
)

// ID names a site within one home. It is never reused, and stays when the site's address changes.
type ID uint32

// Site is a site as a crawl sees it: where it is, and the settings in force.
type Site struct {
	ID ID `json:"id"`
	// Root is the folder that bounds the site; it ends in a slash.
	Root URL `json:"root"`
	// Start is the URL that was added: Root, or a page in it.
	Start URL `json:"start"`
	// Starts are the lines of the site's start file. If there are any, they take the place of Start.
	Starts []URL `json:"starts,omitempty"`
	// Promoted marks a site that a stranger's link proposed: it is not fetched from private networks.
	Promoted bool     `json:"promoted,omitempty"`
	Settings Settings `json:"settings"`
}

// Bounds is the part of the web that a site claims.
type Bounds struct {
	ID         ID   `json:"id"`
	Root       URL  `json:"root"`
	Subdomains bool `json:"subdomains,omitempty"`
}

// Bounds is the part of the web that the site claims.
func (s Site) Bounds() Bounds { return Bounds{s.ID, s.Root, s.Settings.Subdomains} }

// TwinHost is what the URL's host has in common with its http, https and www twins.
func (u URL) TwinHost() string { return strings.TrimPrefix(u.Host(), "www.") }

// Under reports whether u lies in the folder, or in that of an http, https or
// www twin. The folder's name without its slash counts.
func (u URL) Under(folder URL) bool {
	return u.TwinHost() == folder.TwinHost() && inFolder(u.Path(), folder.Path())
}

func inFolder(path, folder string) bool {
	return strings.HasPrefix(path, folder) || len(path)+1 == len(folder) && strings.HasPrefix(folder, path)
}

// Spell gives u in the site's own spelling, and whether it lies within the bounds.
func (b Bounds) Spell(u URL) (URL, bool) {
	if strings.HasPrefix(string(u), string(b.Root)) {
		return u, true
	}
	if u.Under(b.Root) {
		return b.Root.WithTarget(u.Target()), true
	}
	if b.Subdomains && strings.HasSuffix(u.Host(), "."+b.Root.TwinHost()) && inFolder(u.Path(), b.Root.Path()) {
		return u, true
	}
	return u, false
}

// Narrower reports whether b is the more specific of two bounds that both hold a URL.
func (b Bounds) Narrower(than Bounds) bool {
	if host, other := len(b.Root.TwinHost()), len(than.Root.TwinHost()); host != other {
		return host > other
	}
	return len(b.Root.Path()) > len(than.Root.Path())
}

// Block is a takedown of one URL, a folder or a host, with their http, https and www twins.
type Block struct {
	URL URL `json:"url"`
	// Prefix extends the block to every URL that starts as URL does.
	Prefix bool   `json:"prefix,omitempty"`
	Reason string `json:"reason"`
}

// Covers reports whether the block takes u down. A whole host is blocked on every port, unless one is named.
func (b Block) Covers(u URL) bool {
	host := u.TwinHost()
	if b.Prefix && b.URL.Target() == "/" && b.URL.Host() == b.URL.Hostname() {
		host = strings.TrimPrefix(u.Hostname(), "www.")
	}
	if host != b.URL.TwinHost() {
		return false
	}
	target := b.URL.Target()
	return u.Target() == target || b.Prefix && (strings.HasPrefix(u.Target(), target) || u.Path()+"/" == target)
}

func (b Block) String() string {
	if b.Prefix {
		return fmt.Sprintf("%s*", b.URL)
	}
	return string(b.URL)
}
