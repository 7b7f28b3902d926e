package catalog

// A page may be reached through redirects, or show the text of the one that it
// redirects to. The URLs on that way are not searchable, so they are never
// established; but they keep their prior versions too, or a change to one of
// them would take the page, and all behind it, past a hold or an outage's grace.

// relays reports whether the node passed a visitor or its text on when the site was last settled.
func (n *node) relays() bool { return n.finding.cause == redirected || n.finding.cause == lendsText }

// unconfirmed reports whether the node, or one that its redirects lead to, has a change that may yet be undone.
func (g *graph) unconfirmed(n *node) bool {
	for hops := 0; n != nil && hops < maxHops; hops++ {
		if n.prior != nil || !n.latest.redirects() {
			return n.prior != nil
		}
		n = g.find(n.latest.target)
	}
	return false
}

// former gives the version at which the node's redirects ended before those changes.
func (g *graph) former(n *node) (v *version) {
	for hops := 0; n != nil && hops < maxHops; hops++ {
		if v = n.prior; v == nil {
			v = &n.latest
		}
		if !v.redirects() {
			break
		}
		n = g.find(v.target)
	}
	return v
}

// keepsWay reports whether a node that is not established still needs its prior version after a crawl's end.
func (e *editor) keepsWay(n *node) bool {
	return n.prior != nil && !n.has(establishedMark) && (e.Hold != nil || e.awaitsDestination(n))
}
