package extract

import "time"

// The limits on one page. docs/reading.md says what happens past each.
const (
	maxLinks     = 250_000  // repeats included
	maxLinkBytes = 32 << 20 // of their URLs together
	maxLinkText  = 200      // bytes for one target

	maxText        = 16 << 20
	maxTitle       = 300
	maxDescription = 1000 // and keywords
	maxHeading     = 1000
	maxAnchor      = 300
	maxSections    = 100_000
	maxMarks       = 500_000
	maxLines       = 200_000
	maxRegions     = 100_000

	maxMarkdown     = 1 << 20
	maxMarkdownWork = 2_000_000_000

	maxSelectorNodes = 500_000
	maxSelectorTime  = 10 * time.Second

	// A page that leaves for another after longer than this is meant to be read first.
	maxRedirectDelay = 30 // seconds
)
