package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/program"
)

var checkCommand = &cli.Command{
	Name:   "check",
	Usage:  "verify the whole catalog",
	Flags:  []cli.Flag{program.JSONFlag()},
	Action: reading(check),
}

type verdict struct {
	Sound  bool   `json:"sound"`
	Sites  int    `json:"sites"`
	Pages  int    `json:"pages"`
	Damage string `json:"damage,omitempty"`
}

func check(r *program.Run, snapshot *catalog.Snapshot) error {
	err := snapshot.Check(r.Context.Context)
	v := verdict{Sound: err == nil, Sites: len(snapshot.Sites())}
	for _, s := range snapshot.Sites() {
		v.Pages += s.Pages
	}
	if errors.Is(err, codec.ErrCorrupt) {
		v.Damage = err.Error()
		err = fmt.Errorf("the catalog is not sound: %w; try update rebuild, else restore a backup, or delete %s and crawl again", err, r.Home.DB("webindex_db"))
	} else if err != nil {
		return err
	}
	if r.Bool("json") {
		return errors.Join(program.PrintJSON(v), err)
	}
	if v.Sound {
		r.Summary("the catalog is sound: %s in %s", program.Count(v.Pages, "page"), program.Count(v.Sites, "site"))
	}
	return err
}
