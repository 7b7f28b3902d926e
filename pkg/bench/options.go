package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/peers"
	"webindex/pkg/session"
)

type options struct {
	runs  int
	peers []*peers.Peer
	sites []corpus.Package
	pages []int // in rising order
	keep  string
	reuse bool
}

var defaults = options{runs: 3, peers: peers.All, sites: corpus.Five, pages: []int{100_000, 1_000_000}}

func parseOptions() options {
	o := defaults
	flag.Usage = usage
	flag.Func("runs", "take the median of `N` runs (default 3)", func(text string) (err error) {
		if o.runs, err = strconv.Atoi(text); err != nil || o.runs < 1 {
			return errors.New("want a whole number from 1")
		}
		return nil
	})
	subset("peers", &o.peers, func(p *peers.Peer) string { return p.Name })
	subset("sites", &o.sites, func(p corpus.Package) string { return p.Name })
	flag.Func("pages", "`SIZES` of the generated web, with commas between (default 100000,1000000)", func(text string) error {
		o.pages = nil
		for size := range strings.SplitSeq(text, ",") {
			pages, err := strconv.Atoi(size)
			if err != nil || pages < 1000 || pages%1000 != 0 || pages > 100_000_000 {
				return errors.New("want whole thousands, up to 100000000")
			}
			o.pages = append(o.pages, pages)
		}
		slices.Sort(o.pages)
		o.pages = slices.Compact(o.pages)
		return nil
	})
	flag.Func("keep", "work in `DIR`, relative to the project, and leave the homes and indexes there", func(dir string) error {
		if o.keep = dir; !filepath.IsAbs(dir) {
			o.keep = filepath.Join(session.Root(), dir)
		}
		return nil
	})
	flag.BoolVar(&o.reuse, "reuse", false, "search the catalogs and peers' indexes that a run with the same -keep and -sites left, rather than make them anew")
	flag.Parse()
	return o
}

// subset defines a flag that narrows a list down to the items that it names.
func subset[T any](flagName string, list *[]T, name func(T) string) {
	all := *list
	names := make([]string, len(all))
	for i, item := range all {
		names[i] = strings.ToLower(name(item))
	}
	flag.Func(flagName, "use only these `NAMES`, with commas between: "+strings.Join(names, ", ")+"; or none", func(text string) error {
		*list = nil
		for wanted := range strings.SplitSeq(strings.ToLower(text), ",") {
			if i := slices.Index(names, wanted); i >= 0 {
				*list = append(*list, all[i])
			} else if wanted != "none" {
				return fmt.Errorf("%q is not one of them", wanted)
			}
		}
		return nil
	})
}
