package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

var dumpCommand = &cli.Command{
	Name:      "dump",
	Usage:     "write the searchable pages as JSON Lines",
	ArgsUsage: "[SITE...]",
	Flags:     []cli.Flag{program.JSONFlag()},
	Action:    reading(dump),
}

// line is one page. It holds no time of a crawl, so that equal catalogs give equal dumps.
type line struct {
	URL         site.URL      `json:"url"`
	Site        site.URL      `json:"site"`
	State       page.State    `json:"state"`
	Type        page.Type     `json:"type"`
	Language    page.Language `json:"language,omitempty"`
	Modified    time.Time     `json:"modified,omitzero"`
	Title       string        `json:"title"`
	Description string        `json:"description,omitempty"`
	Keywords    string        `json:"keywords,omitempty"`
	Text        string        `json:"text"`
	Links       []link        `json:"links,omitempty"`
}

type link struct {
	URL      site.URL `json:"url"`
	Text     string   `json:"text,omitempty"`
	NoFollow bool     `json:"nofollow,omitempty"`
}

func dump(r *program.Run, snapshot *catalog.Snapshot) error {
	sites, err := namedSites(r, snapshot)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, s := range sites {
		for c, err := range snapshot.Contents(s.ID) {
			if err := cmp.Or(err, r.Err()); err != nil {
				return err
			}
			l := line{
				URL: c.URL, Site: s.Root, State: c.State, Type: c.Type, Language: c.Text.Language, Modified: c.Modified,
				Title: c.Text.Title, Description: c.Text.Description, Keywords: c.Text.Keywords, Text: c.Text.Body,
			}
			for _, each := range c.Links {
				l.Links = append(l.Links, link{each.URL, each.Text, each.Flags&page.NoFollow != 0})
			}
			if err := encoder.Encode(l); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func namedSites(r *program.Run, snapshot *catalog.Snapshot) (sites []catalog.Site, err error) {
	if r.NArg() == 0 {
		return snapshot.Sites(), nil
	}
	err = hostdb.With(r.Context.Context, r.Home, func(db *hostdb.Hosts) error {
		for _, typed := range r.Args().Slice() {
			host, err := db.Find(typed)
			if err != nil {
				return err
			}
			if s, found := snapshot.Site(host.ID); found {
				sites = append(sites, s)
			}
		}
		return nil
	})
	return sites, err
}
