package main

import (
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"webindex/pkg/catalog"
	"webindex/pkg/program"
)

var statsCommand = &cli.Command{
	Name:   "stats",
	Usage:  "tell what the catalog holds and where its space goes",
	Flags:  []cli.Flag{program.JSONFlag()},
	Action: reading(stats),
}

func stats(r *program.Run, snapshot *catalog.Snapshot) error {
	s, err := snapshot.Stats()
	if err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(s)
	}
	r.Printf("%s, published %s", program.Count(s.Sites, "site"), snapshot.Published().Local().Format(time.DateTime))
	for _, state := range slices.Sorted(maps.Keys(s.States)) {
		r.Printf("  %-22s %10d", state, s.States[state])
	}
	r.Printf("%s in %s; %s of pages and link text not yet merged away",
		program.Count(int(s.Index.Words), "word"), program.Count(s.Index.Segments, "segment"), program.Count(s.Index.Replaced, "old version"))
	row := func(name string, size int64) {
		r.Printf("  %-22s %10.2f MiB %5.1f%%", name, float64(size)/(1<<20), 100*float64(size)/float64(max(s.Disk, 1)))
	}
	rest := s.Disk
	for _, part := range []struct {
		name string
		size int64
	}{
		{"stored text", s.Index.Text}, {"positions", s.Index.Positions}, {"postings", s.Index.Postings},
		{"dictionary", s.Index.Dictionary}, {"link text", s.Index.LinkText}, {"page rows", s.Index.Rows},
		{"URL records", s.URLs}, {"links", s.Links}, {"links between sites", s.OuterLinks},
	} {
		row(part.name, part.size)
		rest -= part.size
	}
	row("other", max(rest, 0))
	row("on disk", s.Disk)
	if s.Older > 0 {
		r.Printf("and %s, which update deletes once no reader has them open", program.Count(s.Older, "older checkpoint"))
	}
	return nil
}
