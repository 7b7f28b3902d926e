package hostdb

import (
	"cmp"
	"strings"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// ExternalHost is a host name with its port, without "www.": what site.URL.TwinHost gives.
type ExternalHost string

// Evidence is what links say about an external host.
type Evidence struct {
	Pages    int      `json:"pages"`    // that link there
	Endorsed bool     `json:"endorsed"` // some link is neither nofollow, ugc nor sponsored
	Folder   string   `json:"folder"`   // the path that holds every linked URL; it ends in a slash
	Sample   Citation `json:"sample"`
}

// Citation is one link to an external host.
type Citation struct {
	URL  site.URL `json:"url"`
	Text string   `json:"text"`
	From site.URL `json:"from"`
}

const maxCitationText = 200

// absorb adds other links to the same host. The result does not depend on their order.
func (e *Evidence) absorb(other Evidence) {
	if e.Folder == "" {
		*e = other
		return
	}
	if other.betterSample(*e) {
		e.Sample = other.Sample
	}
	e.Pages += other.Pages
	e.Endorsed = e.Endorsed || other.Endorsed
	for !strings.HasPrefix(other.Folder, e.Folder) {
		e.Folder = e.Folder[:strings.LastIndexByte(e.Folder[:len(e.Folder)-1], '/')+1]
	}
}

// betterSample prefers an endorsed link, then https, since the proposed site is spelt as the sample is, then one with text.
func (e Evidence) betterSample(than Evidence) bool {
	a, b := e.Sample, than.Sample
	switch {
	case e.Endorsed != than.Endorsed:
		return e.Endorsed
	case a.URL.Scheme() != b.URL.Scheme():
		return a.URL.Scheme() == "https"
	case (a.Text == "") != (b.Text == ""):
		return a.Text != ""
	}
	return cmp.Or(cmp.Compare(len(a.URL), len(b.URL)), cmp.Compare(a.URL, b.URL), cmp.Compare(a.From, b.From), cmp.Compare(a.Text, b.Text)) < 0
}

// Outlinks sums up one site's links that fall outside every site.
type Outlinks struct {
	sites *site.Directory
	hosts map[ExternalHost]*tally
}

type tally struct {
	Evidence
	lastPage site.URL
}

// NewOutlinks starts an empty summary, which leaves out links into these sites.
func NewOutlinks(sites *site.Directory) *Outlinks {
	return &Outlinks{sites: sites, hosts: map[ExternalHost]*tally{}}
}

// Add counts a link, or a redirect, on the page at from. Give each page's links one after another.
func (o *Outlinks) Add(from site.URL, link page.Link) {
	if _, _, owned := o.sites.Owner(link.URL); owned {
		return
	}
	host := ExternalHost(link.URL.TwinHost())
	sum := o.hosts[host]
	if sum == nil {
		sum = new(tally)
		o.hosts[host] = sum
	}
	if len(link.Text) > maxCitationText {
		link.Text = strings.ToValidUTF8(link.Text[:maxCitationText], "")
	}
	one := Evidence{
		Endorsed: link.Flags&(page.NoFollow|page.Unendorsed) == 0,
		Folder:   link.URL.Folder().Path(),
		Sample:   Citation{link.URL, link.Text, from},
	}
	if sum.lastPage != from {
		sum.lastPage, one.Pages = from, 1
	}
	sum.absorb(one)
}
