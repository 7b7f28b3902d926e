package page

// Language is a lower-case primary language subtag such as "en", or "" if unknown.
type Language string

// Text is what a page says, as valid UTF-8 without control characters.
type Text struct {
	Title       string
	Description string
	Keywords    string
	Language    Language
	// Body is the text in reading order, headings included. A line feed
	// separates two blocks, and one space two words.
	Body string
	// Sections are in order of Start. Text before the first belongs to none.
	Sections []Section
	// Marks are in order of Start and do not overlap.
	Marks []Mark
	// ExcerptStart is the offset in Body at which excerpts may start.
	ExcerptStart uint32
}

// TermLevel is the Level of a section that a <dt> heads; 1 to 6 are h1 to h6.
const TermLevel = 7

// Section runs from a heading, Body[Start:HeadingEnd], to the next section.
type Section struct {
	Start, HeadingEnd uint32
	Level             uint8
	Anchor            string // the fragment that leads here, unescaped and without #; or ""
}

// MarkKind says how a run of text stands out. The numbers are stored.
type MarkKind uint8

// The kinds of mark.
const (
	LinkMark     MarkKind = iota // the text of a link to another page
	EmphasisMark                 // b, strong, em, i or dfn
)

// Mark is the run Body[Start:End].
type Mark struct {
	Start, End uint32
	Kind       MarkKind
}

// Empty reports whether there is nothing to find the page by.
func (t *Text) Empty() bool {
	return t.Body == "" && t.Title == "" && t.Description == "" && t.Keywords == ""
}
