package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"webindex/pkg/program"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/web"
)

func ask(r *program.Run) error {
	text := strings.ToValidUTF8(strings.Join(r.Args().Slice(), " "), "\ufffd")
	if strings.TrimSpace(text) == "" {
		return program.Usagef("give words to search for, like: search install guide; or serve the results page with: search --listen :8080")
	}
	portal, err := openPortal(r)
	if err != nil {
		return err
	}
	if n := r.Int("n"); n < 1 || n > query.MaxDepth {
		return program.Usagef("-n must be from 1 to %d", query.MaxDepth)
	}
	request := query.Request{Text: text, Limit: r.Int("n"), Sites: r.StringSlice("site"), View: portal.View, Explain: r.Bool("explain")}
	r.Home.Settings.Search.Timeout = site.Duration(time.Hour) // the setting guards a server; here Ctrl-C does
	program.KeepMemoryNear(program.SmallMachine)
	library := web.OpenLibrary(r.Home)
	defer library.Close()
	result, err := library.Search(r.Context.Context, request)
	if errors.Is(err, query.ErrRequest) {
		return program.Usage(err)
	}
	if err == nil && result.Total == 0 {
		err = library.Bare(r.Context.Context, portal)
		for _, address := range request.Sites {
			if root := library.Withheld(r.Context.Context, portal, address); root != "" && err == nil {
				fmt.Fprintf(os.Stderr, "search: %s is private; search a collection that names it, with --collection NAME\n", root)
			}
		}
	}
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(result)
	}
	return newPrinter(os.Stdout).print(result)
}
