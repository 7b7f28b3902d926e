package main

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/page"
)

func (r *realSites) checkCoverage() error {
	if !r.has(peers.Wget2) {
		r.report.Notef("Coverage was not checked, since that takes wget2.")
		return nil
	}
	in, err := r.home()
	if err != nil {
		return err
	}
	mirror, err := r.wget2Mirror()
	if err != nil {
		return err
	}
	var unexplained []string
	for _, site := range r.nginx.Sites {
		reached, err := peers.Wget2Pages(mirror, site.URL)
		known, failed := in.pages(site.URL)
		if err := errors.Join(err, failed); err != nil {
			return err
		}
		states, lost := account(site.URL, reached, known)
		unexplained = append(unexplained, lost...)
		r.report.Table("site", "HTML pages that wget2 reaches", "indexed", "other states", "no reason").
			Add(site.Name, measure.Count(len(reached)), measure.Count(states[page.StateIndexed]), otherStates(states), measure.Count(len(lost)))
	}
	r.figure("pages of wget2's that are neither indexed nor explained", measure.Number, float64(len(unexplained)), measure.AtMost(0))
	r.noteExamples("Neither indexed nor explained", unexplained)
	return nil
}

func (r *realSites) noteExamples(what string, urls []string) {
	if len(urls) > 0 {
		r.report.Notef("%s, for example: %s", what, strings.Join(urls[:min(len(urls), 5)], " "))
	}
}

func (r *realSites) checkValidators() error {
	in, err := r.madeHome("recrawl", r.settings, r.urls)
	if err != nil {
		return err
	}
	log, err := r.nginx.Logged(r.ctx, func() error {
		_, err := in.run("arcontrol --force")
		return err
	})
	if err != nil {
		return err
	}
	var unchanged int
	var downloaded, files []string
	for _, answer := range log {
		switch {
		case answer.Status == http.StatusNotModified:
			unchanged++
		case answer.Status != http.StatusOK || answer.Bytes == 0 || answer.ETag == "":
		case slices.Contains([]string{"text/html", "text/plain", "application/pdf"}, answer.Type):
			downloaded = append(downloaded, answer.URL)
		default:
			files = append(files, answer.URL)
		}
	}
	if unchanged+len(downloaded) < r.enough {
		return fmt.Errorf("the re-crawl asked for only %d pages, of at least %d", unchanged+len(downloaded), r.enough)
	}
	r.figure("answers 304 in an unchanged re-crawl", measure.Number, float64(unchanged), measure.Target{})
	r.figure("pages with validators whose body it downloads", measure.Number, float64(len(downloaded)), measure.AtMost(0))
	r.figure("other files with validators whose body nginx starts to send", measure.Number, float64(len(files)), measure.Target{})
	r.noteExamples("Downloaded again", append(downloaded, files...))
	return nil
}

// account counts the files that wget2 reached by their states in webindex, and lists those with no state or no reason.
func account(root string, reached []string, known []listedPage) (states map[page.State]int, lost []string) {
	byFile := map[string]listedPage{}
	for _, p := range known {
		path, _ := url.PathUnescape(strings.TrimPrefix(p.URL, root))
		if file := corpus.PageFile(path); byFile[file].State != page.StateIndexed {
			byFile[file] = p
		}
	}
	states = map[page.State]int{}
	for _, file := range reached {
		if p := byFile[file]; p.State == page.StateIndexed || p.Reason != "" && p.State != page.StateQueued {
			states[p.State]++
		} else {
			lost = append(lost, root+file)
		}
	}
	return states, lost
}

func otherStates(states map[page.State]int) string {
	var counts []string
	for _, state := range slices.Sorted(maps.Keys(states)) {
		if state != page.StateIndexed {
			counts = append(counts, fmt.Sprintf("%s %s", measure.Count(states[state]), state))
		}
	}
	return strings.Join(counts, ", ")
}
