package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Scope is all that decides whether a URL is a site's to fetch and keep.
type Scope struct {
	Site Site `json:"site"`
	// Inner are the more specific sites within this one.
	Inner []Bounds `json:"inner,omitempty"`
	// Blocks are the takedowns that touch this site.
	Blocks []Block `json:"blocks,omitempty"`
}

// NewScope picks, from all sites and blocks, those that bear on s.
func NewScope(s Site, all *Directory, blocks []Block) Scope {
	scope := Scope{Site: s, Inner: all.Inner(s.Bounds())}
	slices.SortFunc(scope.Inner, func(a, b Bounds) int { return cmp.Compare(a.ID, b.ID) })
	domain := Domain(strings.TrimPrefix(s.Root.Hostname(), "www."))
	for _, b := range blocks {
		if domain.Holds(b.URL) {
			scope.Blocks = append(scope.Blocks, b)
		}
	}
	return scope
}

// Narrowed reports whether a start file, an exclusion or a takedown leaves part of the site out.
func (s Scope) Narrowed() bool {
	return len(s.Site.Starts)+len(s.Site.Settings.Exclude) > 0 || slices.ContainsFunc(s.Blocks, func(b Block) bool {
		_, within := s.Site.Bounds().Spell(b.URL)
		return within || b.Covers(s.Site.Root)
	})
}

// Placement is where a URL stands in relation to a site.
type Placement uint8

// The placements. Only Inside may be fetched.
const (
	Inside   Placement = iota
	Outside            // beyond the site's bounds, or owned by a more specific site
	Excluded           // by the exclude setting, or in no folder of the start file
	Blocked
)

// Placer applies a Scope to many URLs. It is safe for concurrent use.
type Placer struct {
	scope   Scope
	bounds  Bounds
	inner   *Directory
	folders map[URL]bool // of the start file
}

// Placer prepares the scope for use.
func (s Scope) Placer() *Placer {
	p := &Placer{scope: s, bounds: s.Site.Bounds(), inner: NewDirectory(s.Inner), folders: map[URL]bool{}}
	for _, start := range s.Site.Starts {
		p.folders[start.Folder()] = true
	}
	return p
}

// Place gives u in the site's own spelling, where it stands and, if it is excluded or blocked, why.
func (p *Placer) Place(u URL) (spelled URL, where Placement, reason string) {
	spelled, inside := p.bounds.Spell(u)
	if inside && len(p.scope.Inner) > 0 {
		_, _, taken := p.inner.Owner(spelled)
		inside = !taken
	}
	if !inside {
		return u, Outside, ""
	}
	for _, b := range p.scope.Blocks {
		if b.Covers(spelled) {
			return spelled, Blocked, fmt.Sprintf("blocked as %s: %s", b, b.Reason)
		}
	}
	settings := &p.scope.Site.Settings
	for _, pattern := range settings.Exclude {
		if pattern.Matches(spelled, p.bounds.Root) {
			return spelled, Excluded, fmt.Sprintf("the site's setting exclude = %q", pattern)
		}
	}
	if len(p.folders) > 0 && !settings.WholeScope {
		if _, listed := p.StartFolder(spelled); !listed {
			return spelled, Excluded, "in no folder of the site's start file"
		}
	}
	return spelled, Inside, ""
}

// StartFolder gives the innermost folder of the start file that holds u, else the site's root and false.
func (p *Placer) StartFolder(u URL) (URL, bool) {
	if len(p.folders) == 0 {
		return p.bounds.Root, false
	}
	folder := u.WithTarget(strings.TrimSuffix(u.Path(), "/") + "/")
	for !p.folders[folder] {
		if folder.Path() == "/" {
			return p.bounds.Root, false
		}
		folder = folder[:len(folder)-1].Parent()
	}
	return folder, true
}
