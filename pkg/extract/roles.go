package extract

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"

	"webindex/pkg/extract/markup"
)

// role is what an element's tag, ARIA role or name says that it is for.
type role uint8

const (
	noRole role = iota
	mainRole
	articleRole

	// Said by the tag or the ARIA role.
	navRole
	headerRole
	footerRole
	asideRole
	controlRole
	buttonRole
	noscriptRole
	hiddenRole

	// Suggested by a word of the class or id. Of several words, the last role here counts.
	namedSidebar
	namedHeader
	namedMenu
	namedExtra
	namedFooter
	namedNav
)

// region is the text of an element that has a role.
type region struct {
	span
	tally
	role     role
	around   state
	closed   bool // by its own end tag
	amidText bool // it follows a paragraph, in an element other than the body
}

var rolesByName = func() map[string]role {
	roles := map[string]role{}
	for r, words := range map[role]string{
		namedNav:     "nav navbar navigation navi breadcrumb breadcrumbs crumbs pagination pager skip skiplink skiplinks toolbar",
		namedMenu:    "menu menubar submenu dropdown tabs",
		namedHeader:  "header masthead banner topbar branding",
		namedFooter:  "footer copyright colophon",
		namedSidebar: "sidebar aside widget widgets rail",
		namedExtra: "share sharing social related recommended popular trending newsletter subscribe signup promo " +
			"ad ads advert advertisement sponsored cookie cookies consent modal popup",
	} {
		for word := range strings.FieldsSeq(words) {
			roles[word] = r
		}
	}
	return roles
}()

var (
	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// Names that run words together, such as topnav, navlinks or pagefooter.
	compoundName = regexp.MustCompile(`^(nav)(?:[^aeiy]|item)|(nav|navbar|navigation|menu|footer|sidebar)$`)
	// Classes that describe the page or the layout, such as has-sidebar and tag-social.
	describingClass = regexp.MustCompile(`^(?:has|no|not|with|without|is|tag|category|language|highlight)[-_]|[:\[]`)
)

// roleMemory keeps the roles of the class attributes and ids that were seen lately.
type roleMemory map[string]role

func (m *roleMemory) of(names []byte) role {
	if len(names) == 0 || len(names) > 256 {
		return noRole
	}
	found, known := (*m)[string(names)]
	if known {
		return found
	}
	for name := range strings.FieldsSeq(string(names)) {
		if describingClass.MatchString(name) {
			continue
		}
		for _, word := range nameWord.FindAllString(name, -1) {
			word = strings.ToLower(word)
			if parts := compoundName.FindStringSubmatch(word); parts != nil {
				word = parts[1] + parts[2]
			}
			found = max(found, rolesByName[word])
		}
	}
	if *m == nil || len(*m) >= 8192 {
		*m = roleMemory{}
	}
	(*m)[string(names)] = found
	return found
}

func ariaRole(value []byte) (r role, known bool) {
	switch string(value) {
	case "main":
		return mainRole, true
	case "article":
		return articleRole, true
	case "navigation", "menu", "menubar", "search", "toolbar":
		return navRole, true
	case "banner":
		return headerRole, true
	case "contentinfo":
		return footerRole, true
	case "complementary":
		return asideRole, true
	case "dialog", "alertdialog":
		return controlRole, true
	case "note", "tabpanel":
		return noRole, true
	}
	return noRole, bytes.HasPrefix(value, []byte("doc-"))
}

func tagRole(a atom.Atom) role {
	switch a {
	case atom.Main:
		return mainRole
	case atom.Article:
		return articleRole
	case atom.Nav, atom.Search:
		return navRole
	case atom.Header:
		return headerRole
	case atom.Footer:
		return footerRole
	case atom.Aside:
		return asideRole
	case atom.Select, atom.Dialog:
		return controlRole
	case atom.Button:
		return buttonRole
	case atom.Noscript:
		return noscriptRole
	}
	return noRole
}

func isHidden(a *markup.Attributes) bool {
	if a.Hidden != nil {
		return !markup.Equal(a.Hidden, "until-found")
	}
	return bytes.Contains(a.Style, []byte("display:none")) || bytes.Contains(a.Style, []byte("display: none"))
}

func (w *walker) assignRole(t *markup.Token, a *markup.Attributes, f *frame) {
	r, known := ariaRole(a.Role)
	if !known {
		r = tagRole(t.Atom)
	}
	switch {
	case r == mainRole:
		f.state |= inMain
	case r == articleRole:
		f.state |= inArticle
	case known || r != noRole || f.state&(preformatted|inHeading) != 0:
	case t.Is(markup.Block) || t.Atom == atom.A || t.Atom == 0:
		r = w.roles.of(a.Class)
		// The ids of sections and of list items are made from their own words.
		if r == noRole && len(a.ID) <= 24 && t.Atom != atom.Section && t.Atom != atom.A && t.Atom != atom.Li {
			r = w.roles.of(a.ID)
		}
		if r == noRole && isHidden(a) {
			r = hiddenRole
		}
	}
	if f.role = r; t.Atom == atom.Section || t.Atom == atom.Blockquote || t.Atom == atom.Figure {
		f.state |= inSection
	}
}
