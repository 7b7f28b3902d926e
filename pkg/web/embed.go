package web

import (
	"context"
	"errors"
	"html"
	"net/http"
	"slices"

	"webindex/pkg/catalog"
	"webindex/pkg/site"
)

const maxOfferedSites = 200

// embedPage is what embed.html can use.
type embedPage struct {
	frame
	Base    string     // the portal's absolute URL
	Sites   []site.URL // to choose from
	Typed   string
	Site    site.URL // the folder to search, once one is known
	Problem string
}

// Attribute is Site as it must stand in the HTML that the owner copies.
func (p embedPage) Attribute() string { return html.EscapeString(string(p.Site)) }

func (f *front) serveEmbed(w http.ResponseWriter, r *http.Request) {
	p := embedPage{frame: f.frame("Add search to your site"), Base: f.base(r), Typed: parametersOf(r).Get("site")}
	seen, status := &overview{sites: site.NewDirectory(nil)}, http.StatusOK
	err := f.library.consult(r.Context(), func(ctx context.Context, e *edition) (err error) {
		seen, err = e.overview(ctx, f.Portal)
		return err
	})
	if err != nil && !errors.Is(err, catalog.ErrEmpty) {
		status, p.Problem = f.verdict(err)
		p.Problem = sentence(p.Problem)
	} else {
		p.Sites = seen.Sites[:min(len(seen.Sites), maxOfferedSites)]
		p.choose(seen.sites)
	}
	render(f, w, status, "embed.html", p)
}

func (p *embedPage) choose(sites *site.Directory) {
	if p.Typed == "" && len(p.Sites) == 1 {
		p.Typed = string(p.Sites[0])
	} else if p.Typed == "" {
		return
	}
	u, err := site.Parse(p.Typed)
	if err != nil {
		p.Problem = sentence(err.Error())
		return
	}
	folder := u.Folder()
	if _, spelled, owned := sites.Owner(folder); owned {
		p.Site = spelled
	} else if slices.ContainsFunc(sites.OnHost(folder), func(b site.Bounds) bool { return b.Root.Under(folder) }) {
		p.Site = folder
	} else {
		p.Problem = "No pages of " + readable(folder) + " can be found here yet. Check the address, or ask whoever runs this search to add your site."
	}
}
