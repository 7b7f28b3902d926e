package home

// Collections are the tables [collection.NAME].
type Collections map[string]struct{}

func (Collections) check() error { return nil }
