package home

// Spool is the table [spool].
type Spool struct{}

func defaultSpool() Spool { return Spool{} }

func (*Spool) check() error { return nil }
