package home

// Search is the table [search].
type Search struct{}

func defaultSearch() Search { return Search{} }

func (*Search) check() error { return nil }
