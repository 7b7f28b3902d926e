package page

// State says whether a URL is searchable and, if not, what keeps it out. The
// catalog derives it from what was fetched; the names are part of the JSON output.
type State string

// The states.
const (
	StateIndexed     State = "indexed"     // its text is searchable
	StateFile        State = "file"        // findable by its URL and link text only
	StateQueued      State = "queued"      // linked, and not yet fetched
	StateDuplicate   State = "duplicate"   // the same as another page, or names it as canonical
	StateRedirect    State = "redirect"    // leads, or lends its text, to another URL
	StateEmpty       State = "empty"       // has no text
	StateNoIndex     State = "noindex"     // asks not to be indexed
	StateNoFollow    State = "nofollow"    // only nofollow links lead to it
	StateDisallowed  State = "disallowed"  // by robots.txt
	StateExcluded    State = "excluded"    // by the site's settings or start file
	StateBlocked     State = "blocked"     // by a takedown
	StateNotFound    State = "not-found"   // 404, 410 or a soft 404
	StateProtected   State = "protected"   // 401 or 403
	StateFailing     State = "failing"     // does not answer, and no copy is kept
	StateUnreachable State = "unreachable" // no start or sitemap leads to it any more
	StateSkipped     State = "skipped"     // cut off as a trap or by a limit
)
