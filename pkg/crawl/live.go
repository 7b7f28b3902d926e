package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"webindex/pkg/dump"
	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Exchange is one request and what came of it.
type Exchange struct {
	// Request is the request line and headers as sent, or "" if none was made.
	Request string
	// Capture has the crawler's conclusion, the response's headers and, if the outcome is Fetched, its body.
	dump.Capture
}

// Live fetches one of a site's URLs now, as a crawl would: in turn with running
// crawls, by robots.txt, and through the redirects that stay in scope. It gives
// one Exchange for each hop, and stores nothing. A failure of the site's is a
// record with the outcome Failed, and no error.
func Live(ctx context.Context, h *home.Home, scope site.Scope, u site.URL) (hops []Exchange, err error) {
	s, err := spool.Open(ctx, h)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c, err := New(h, s, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	v := newVisitor(c, scope)
	for len(hops) <= scope.Site.Settings.MaxRedirects {
		spelled, where, _ := v.placer.Place(u)
		if where != site.Inside && len(hops) == 0 {
			return nil, fmt.Errorf("%s is not fetched, since it is not in the scope of %s", u, scope.Site.Root)
		} else if where != site.Inside {
			break
		}
		a, err := v.get(ctx, entry{url: spelled})
		if verdict, ok := errors.AsType[ending](err); ok {
			a = unasked(spelled, page.Failed, verdict.failure)
		} else if err != nil {
			return hops, err
		}
		hop := Exchange{Capture: a.Capture}
		if hop.Body = bytes.Clone(a.Body); a.response != nil {
			hop.Request = a.response.Sent
		}
		a.release()
		if hops, u = append(hops, hop), a.Record.Target; !a.moved() {
			break
		}
	}
	return hops, nil
}
