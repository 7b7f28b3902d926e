package catalog

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// cause is a state with the rule that led to it. The numbers are stored.
type cause uint8

const (
	offSite cause = iota
	ownText
	borrowedText // of other, to which it redirects temporarily
	framesText
	unreadFile
	notYetFetched
	sameText       // as other
	namesCanonical // other
	redirected     // to other
	lendsText      // to other
	noText
	saysNoIndex
	frameSaysNoIndex // other
	onlyNoFollow
	disallowed
	excluded
	takenOver
	blocked
	notFound
	softNotFound
	protected
	notAnswering
	unreachable
	skipped
	replacedListing
	flooded  // only ever a leaving cause: many pages have turned into this one
	withheld // a peer's page that came without its text
)

var causeStates = [...]page.State{
	ownText: page.StateIndexed, borrowedText: page.StateIndexed, framesText: page.StateIndexed,
	unreadFile: page.StateFile, notYetFetched: page.StateQueued,
	sameText: page.StateDuplicate, namesCanonical: page.StateDuplicate, flooded: page.StateDuplicate,
	redirected: page.StateRedirect, lendsText: page.StateRedirect,
	noText: page.StateEmpty, saysNoIndex: page.StateNoIndex, frameSaysNoIndex: page.StateNoIndex,
	onlyNoFollow: page.StateNoFollow, disallowed: page.StateDisallowed,
	excluded: page.StateExcluded, takenOver: page.StateExcluded, blocked: page.StateBlocked, withheld: page.StateBlocked,
	notFound: page.StateNotFound, softNotFound: page.StateNotFound, protected: page.StateProtected,
	notAnswering: page.StateFailing, unreachable: page.StateUnreachable,
	skipped: page.StateSkipped, replacedListing: page.StateSkipped,
}

func (c cause) state() page.State { return causeStates[c] }
func (c cause) indexed() bool     { return c == ownText || c == borrowedText || c == framesText }

// passesOn reports whether links to the URL count for the finding's other.
func (c cause) passesOn() bool {
	return c == sameText || c == namesCanonical || c == redirected || c == lendsText
}

// finding is a cause, and the URL that it names.
type finding struct {
	cause cause
	other address
}

// reason tells in plain words why a node is in its state, and what is about to change.
func (g *graph) reason(n *node) string {
	text := g.tell(n, n.finding, n.current())
	if n.inGrace() && n.current().outcome != 0 {
		text += fmt.Sprintf("; it has not answered since %s (%s), so this stands", unixTime(n.failing).Format(time.DateOnly), n.failure)
	}
	switch {
	case n.leaving.cause == 0:
		return text
	case n.has(heldMark):
		return text + "; kept while a mass removal is held, though " + g.tell(n, n.leaving, &n.latest)
	}
	return text + "; kept until a crawl ends, though " + g.tell(n, n.leaving, &n.latest)
}

func (g *graph) tell(n *node, f finding, v *version) string {
	record := v.fetched()
	status := fmt.Sprintf("the server answered %d %s", v.status, http.StatusText(int(v.status)))
	switch f.cause {
	case ownText:
		return "its text is searchable"
	case borrowedText:
		return fmt.Sprintf("it redirects temporarily to %s, whose text is searchable under this URL", g.url(f.other))
	case framesText:
		return "it is a frameset, found by its frames' text"
	case unreadFile:
		return detail("it is found by its URL and link text only", cmp.Or(record.Reason, "its type is not one that is read"))
	case notYetFetched:
		return "it is linked, and not yet fetched"
	case sameText:
		return fmt.Sprintf("it has the same text as %s", g.url(f.other))
	case namesCanonical:
		return fmt.Sprintf("it names %s as its canonical URL", g.url(f.other))
	case redirected:
		return g.tellRedirect(v, record)
	case lendsText:
		return fmt.Sprintf("only a temporary redirect leads here, so its text is listed under %s", g.url(f.other))
	case noText:
		if v.flags&page.ScriptShell != 0 {
			return "it is an empty JavaScript shell: it has scripts but no text, and scripts are not run"
		}
		return "it has no text"
	case saysNoIndex:
		return detail("it asks not to be indexed", record.Reason)
	case frameSaysNoIndex:
		return fmt.Sprintf("its frame %s asks not to be indexed", g.url(f.other))
	case onlyNoFollow:
		return "only nofollow links lead to it"
	case disallowed:
		return detail("robots.txt disallows it", record.Reason)
	case excluded, blocked:
		_, _, why := g.placer.Place(g.url(n.address))
		if f.cause == excluded {
			return detail("it is excluded", why)
		}
		return why
	case takenOver:
		if inner, _, ok := site.NewDirectory(g.Scope.Inner).Owner(g.url(n.address)); ok {
			return fmt.Sprintf("it belongs to the more specific site %s", inner.Root)
		}
		return "it is no longer within the site"
	case notFound:
		return cmp.Or(record.Reason, status)
	case softNotFound:
		return "the server answers as it does for a made-up URL (a soft 404)"
	case protected:
		return status + ", and protected pages are not indexed"
	case notAnswering:
		return fmt.Sprintf("it has not answered since %s (%s)", unixTime(n.failing).Format(time.DateOnly), n.failure)
	case unreachable:
		return "no link from a start page, and no sitemap, leads to it any more"
	case skipped:
		return detail("it was not requested", record.Reason)
	case replacedListing:
		return "it is the server's file listing, and a start page stands in for it"
	case flooded:
		return "it now shows the same page as many other URLs of the site"
	case withheld:
		return "it is withheld: it is, or was at the last pull, blocked here or at a server on the way"
	case offSite:
	}
	return "it is outside the site"
}

func (g *graph) tellRedirect(v *version, record *page.Record) string {
	how := "temporarily"
	if v.outcome == page.MovedPermanently {
		how = "permanently"
	}
	text := fmt.Sprintf("it redirects %s to %s", how, g.url(v.target))
	if target := g.find(v.target); target != nil && target.place == site.Outside {
		text += ", outside the site"
	}
	return detail(text, record.Reason)
}

func detail(text, more string) string {
	if more == "" {
		return text
	}
	return text + ": " + more
}
