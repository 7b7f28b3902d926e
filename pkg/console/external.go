package console

import (
	"net/http"
	"net/url"
	"strings"

	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
)

type externalPage struct {
	Domain     string
	Candidates []hostdb.Candidate
	Rejected   listing[hostdb.ExternalHost]
	MaxPages   int
}

const shownCandidates = 20

func (c *Console) external(r *http.Request) (*screen, error) {
	rejected, err := c.operator.Rejected(r.Context())
	if err != nil {
		return nil, err
	}
	p := &externalPage{Domain: r.FormValue("domain"), Rejected: paginate(r, rejected), MaxPages: operate.PromotedMaxPages}
	s := &screen{template: "external", Title: "External URLs", Section: "external", Data: p}
	offer := operate.Offer{Domains: strings.Fields(p.Domain), Unendorsed: true}
	if p.Candidates, err = c.operator.TopCandidates(r.Context(), offer, shownCandidates); err != nil {
		return again(s, err)
	}
	return s, nil
}

// decide takes the operator's word on one candidate.
func (c *Console) decide(r *http.Request) (*screen, error) {
	ctx, typed, back := r.Context(), r.FormValue("host"), "external"
	if domain := r.FormValue("domain"); domain != "" {
		back += "?domain=" + url.QueryEscape(domain)
	}
	host, err := operate.ParseExternalHost(typed)
	if err != nil {
		return nil, err
	}
	switch r.FormValue("answer") {
	case "reject":
		return after(c.operator.Reject(ctx, host), back, "rejected %s", host)
	case "reconsider":
		return after(c.operator.Reconsider(ctx, typed), back, "%s may be offered again", host)
	case "accept":
		candidate, err := c.operator.Candidate(ctx, host)
		if err == nil {
			candidate, err = operate.Rescope(candidate, r.FormValue("scope"))
		}
		if err != nil {
			return nil, err
		}
		promoted, err := c.operator.Promote(ctx, []hostdb.Candidate{candidate}, operate.PromotedMaxPages)
		if len(promoted) == 0 {
			return after(err, back, "%s is a site already, or is blocked", candidate.URL)
		}
		return after(err, back, "promoted %s", candidate.URL)
	}
	return nil, errNoPage
}
