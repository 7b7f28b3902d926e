package home

// Crawl is the table [crawl].
type Crawl struct{}

func defaultCrawl() Crawl { return Crawl{} }

func (*Crawl) check() error { return nil }
