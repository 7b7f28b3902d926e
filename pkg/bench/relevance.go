package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/bench/webgen"
)

func relevanceRows(b *bench) []row {
	return []row{
		{"postgresql", "MRR@10 on the PostgreSQL manual, with and without typos", func() error { return b.scoreManual(corpus.PostgreSQL, "postgres.tsv", 0.89) }},
		{"python", "MRR@10 on the Python manual, with and without typos", func() error { return b.scoreManual(corpus.Python, "python.tsv", 0.95) }},
		{"scifact", "nDCG@10 on SciFact's abstracts, served as a site", b.scoreSciFact},
	}
}

// answerKeys are in the paths of the manuals' own index pages, from which the judgments come.
var answerKeys = []string{"bookindex", "genindex", "py-modindex"}

func isAnswerKey(path string) bool {
	return slices.ContainsFunc(answerKeys, func(key string) bool { return strings.Contains(path, key) })
}

// ranking is one engine's top 10 for each query, as paths of files.
type ranking struct {
	engine string
	tops   [][]string
}

// rankAll asks webindex, through its server and with its defaults, and then each engine that is at hand.
func (r *realSites) rankAll(queries []string, engines ...peers.Engine) ([]ranking, error) {
	in, err := r.home()
	if err != nil {
		return nil, err
	}
	server, err := in.listen("search")
	if err != nil {
		return nil, err
	}
	defer server.Stop()
	rankings := []ranking{{"webindex", make([][]string, len(queries))}}
	for i, query := range queries {
		found, _, err := server.search(query)
		if err != nil {
			return nil, err
		}
		for _, hit := range found.Hits {
			rankings[0].tops[i] = append(rankings[0].tops[i], corpus.PageFile(strings.TrimPrefix(hit.URL, r.urls[0])))
		}
	}
	for _, engine := range engines {
		if !r.has(engine.Peer) {
			continue
		}
		index, err := r.index(engine)
		if err != nil {
			return nil, err
		}
		tops, err := engine.Rank(r.ctx, index, queries)
		if err != nil {
			return nil, err
		}
		rankings = append(rankings, ranking{engine.Name, tops})
	}
	return rankings, nil
}

func (b *bench) scoreManual(manual corpus.Package, judgments string, target float64) error {
	judged, err := dataTable("judgments/" + judgments)
	if err != nil {
		return err
	}
	// The answer key is not even served.
	site, err := b.fetch(manual)
	if err == nil {
		site, err = b.mirror(manual.Name, site, func(path string) bool { return !isAnswerKey(path) })
	}
	if err != nil {
		return err
	}
	served, err := b.serveReal(manual.Name, skipSources, isHTML, site)
	if err != nil {
		return err
	}
	queries := column(judged, 0)
	rankings, err := served.rankAll(slices.Concat(queries, webgen.Misspell(queries)), b.kit.Omega(), b.kit.Pagefind(), b.kit.Lucene())
	if err != nil {
		return err
	}
	for i, ranked := range rankings {
		clean, misspelt := reciprocalRanks(ranked.tops, judged), reciprocalRanks(ranked.tops[len(judged):], judged)
		if mean(clean) == 0 {
			return fmt.Errorf("%s found none of the judged pages", ranked.engine)
		}
		b.report.Table("manual", "engine", "MRR@10, tuning half", "other half", "all", "misses", "with a typo", "kept").Add(
			manual.Name, ranked.engine, measure.Score(mean(half(clean, 0))), measure.Score(mean(half(clean, 1))), measure.Score(mean(clean)),
			measure.Percent(1-mean(clean)), measure.Score(mean(misspelt)), measure.Percent(mean(misspelt)/mean(clean)))
		if i == 0 {
			b.figure("MRR@10", measure.Score, mean(clean), measure.AtLeast(target))
			b.figure("share of it kept with a typo in each query", measure.Percent, mean(misspelt)/mean(clean), measure.AtLeast(0.85))
		}
	}
	b.report.Notef("The tuning half is the even lines of the judgments, counting from 0. Misses are 1 minus MRR. Xapian is set up as Omega.")
	return writeMisses(filepath.Join(b.suiteDir, manual.Name+"-misses.tsv"), judged, rankings[0].tops)
}

// writeMisses lists the tuning half's queries whose first hit is wrong, as typed and then misspelt:
// the reciprocal rank, the query, the judged pages and the top 10.
func writeMisses(file string, judged, tops [][]string) error {
	var text []byte
	queries := column(judged, 0)
	for i, query := range slices.Concat(queries, webgen.Misspell(queries)) {
		line := i % len(judged)
		if score := reciprocalRanks(tops[i:], judged[line:line+1])[0]; line%2 == 0 && score < 1 {
			text = fmt.Appendf(text, "%.2f\t%s\t%s\t%s\n", score, query, judged[line][1], strings.Join(tops[i], " "))
		}
	}
	return os.WriteFile(file, text, 0o640)
}

// reciprocalRanks scores each line of the judgments, a query and its pages, by the first of those pages in its top 10.
func reciprocalRanks(tops, judged [][]string) []float64 {
	scores := make([]float64, len(judged))
	for i, line := range judged {
		wanted := strings.Fields(line[1])
		if at := slices.IndexFunc(tops[i], func(path string) bool { return slices.Contains(wanted, path) }); at >= 0 && at < 10 {
			scores[i] = 1 / float64(at+1)
		}
	}
	return scores
}

// ndcg scores a top 10 against pages that are all equally relevant.
func ndcg(top, wanted []string) float64 {
	var gain, ideal float64
	for at := range 10 {
		discount := 1 / math.Log2(float64(at+2))
		if at < len(top) && slices.Contains(wanted, top[at]) {
			gain += discount
		}
		if at < len(wanted) {
			ideal += discount
		}
	}
	return gain / ideal
}

func column(rows [][]string, field int) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[field]
	}
	return values
}

// half gives every other value, from the first or the second.
func half(values []float64, first int) (taken []float64) {
	for i := first; i < len(values); i += 2 {
		taken = append(taken, values[i])
	}
	return taken
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func (b *bench) scoreSciFact() error {
	claims, err := dataTable("scifact/queries.tsv")
	if err != nil {
		return err
	}
	judged, err := dataTable("scifact/qrels.tsv")
	if err != nil {
		return err
	}
	wanted := map[string][]string{}
	for _, line := range judged {
		wanted[line[0]] = append(wanted[line[0]], line[1]+".html")
	}
	site, err := b.writeSciFact()
	if err != nil {
		return err
	}
	served, err := b.serveReal(site.Name, noDelay, func(path string) bool { return path != "index.html" }, site)
	if err != nil {
		return err
	}
	rankings, err := served.rankAll(column(claims, 1), b.kit.Lucene())
	for i, ranked := range rankings {
		scores := make([]float64, len(claims))
		for n, claim := range claims {
			scores[n] = ndcg(ranked.tops[n], wanted[claim[0]])
		}
		b.report.Table("collection", "engine", "nDCG@10, tuning half", "other half", "all").Add(
			site.Name, ranked.engine, measure.Score(mean(half(scores, 0))), measure.Score(mean(half(scores, 1))), measure.Score(mean(scores)))
		if i == 0 {
			b.figure("nDCG@10", measure.Score, mean(scores), measure.AtLeast(0.69))
		}
	}
	return err
}

// writeSciFact makes a page of each abstract, and a start page whose links have no text to lend them.
func (b *bench) writeSciFact() (corpus.Site, error) {
	file, err := data("scifact/docs.jsonl")
	if err != nil {
		return corpus.Site{}, err
	}
	abstracts, err := corpus.ReadJSONLines[struct{ ID, Title, Text string }](file)
	if err != nil {
		return corpus.Site{}, err
	}
	const opening = `<!DOCTYPE html><html lang="en"><meta charset="utf-8">`
	pages := map[string][]byte{"index.html": []byte(opening + `<meta name="robots" content="noindex">`)}
	for _, abstract := range abstracts {
		name := abstract.ID + ".html"
		pages[name] = fmt.Appendf(nil, opening+"<title>%s</title><p>%s</p>", html.EscapeString(abstract.Title), html.EscapeString(abstract.Text))
		pages["index.html"] = fmt.Appendf(pages["index.html"], `<a href="%s"></a>`, name)
	}
	return b.writeSite("scifact", pages)
}

// writeSite makes a site from files' names and contents.
func (b *bench) writeSite(name string, files map[string][]byte) (corpus.Site, error) {
	dir, err := b.emptyDir(name)
	for file, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, file), content, 0o640)
		}
	}
	return corpus.Site{Name: name, Dir: dir}, err
}
