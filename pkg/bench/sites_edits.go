package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/bench/webgen"
	"webindex/pkg/page"
)

// edit is a paragraph that was added to a page, and the word that only it holds.
type edit struct{ word, url string }

// editOnePercent adds a paragraph to 1% of the indexed pages of mirrors that nginx serves; each round picks others.
func editOnePercent(in installation, mirrors []corpus.Site, round int) (edits []edit, err error) {
	random := rand.New(rand.NewPCG(uint64(round), 0))
	for _, site := range mirrors {
		pages, err := in.pages(site.URL)
		if err != nil {
			return nil, err
		}
		pages = slices.DeleteFunc(pages, func(p listedPage) bool {
			return p.State != page.StateIndexed || !isHTML(p.URL) || strings.Contains(p.URL, "%")
		})
		slices.SortFunc(pages, func(a, b listedPage) int { return strings.Compare(a.URL, b.URL) })
		for _, i := range random.Perm(len(pages))[:(len(pages)+50)/100] {
			word := webgen.Marker(round*1_000_000 + len(edits))
			text := "This paragraph is new in revision " + word + ". It says what has changed since the last release, and what readers should do about it."
			if err := site.AddParagraph(strings.TrimPrefix(pages[i].URL, site.URL), text); err != nil {
				return nil, err
			}
			edits = append(edits, edit{word, pages[i].URL})
		}
	}
	return edits, nil
}

// findsEdits counts the edits that a search finds. A tenth may lie in a page's header, which is not indexed.
func findsEdits(in installation, edits []edit) (int, error) {
	var missed []error
	for _, edit := range edits {
		if err := in.finds(edit.word, edit.url); err != nil {
			missed = append(missed, err)
		}
	}
	if len(missed) > len(edits)/10 {
		return 0, fmt.Errorf("%d of %d edits are not found: %w", len(missed), len(edits), missed[0])
	}
	return len(edits) - len(missed), nil
}

// serveCopies serves mirrors of sites, which can be edited.
func (b *bench) serveCopies(name string, sites []corpus.Site) (*corpus.Nginx, error) {
	mirrors := make([]corpus.Site, len(sites))
	for i, site := range sites {
		var err error
		if mirrors[i], err = b.mirror(name+"-"+site.Name, site, func(string) bool { return true }); err != nil {
			return nil, err
		}
	}
	return b.serve(name, mirrors...)
}

func (r *realSites) timeEdits() error {
	copies, err := r.serveCopies("copy", r.nginx.Sites)
	if err != nil {
		return err
	}
	defer copies.Stop()
	in, err := r.newHome("edits", r.settings, copies.URLs())
	if err == nil {
		_, err = in.run("arcontrol")
	}
	if err != nil {
		return err
	}
	round := 0
	return r.compare(timed("parse plus update, 1% changed"), func() (sample measure.Sample, err error) {
		round++
		edits, err := editOnePercent(in, copies.Sites, round)
		if err == nil {
			_, err = in.run("retrieve --force")
		}
		if err == nil {
			sample, err = in.time(indexing...)
		}
		if err == nil {
			sample.Count, err = findsEdits(in, edits)
		}
		return sample, err
	}, against(peers.Sphinx, measure.Better(20), r.sphinx))
}
