package peers

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
)

// Engine is a peer that indexes and searches. Its driver takes these arguments,
// and reads a query from each line of its input:
//
//	rank INDEX                        prints a line for each: the paths of the top 10, with tabs between
//	time INDEX ASKING SECONDS ROUNDS  repeats them all until both have passed; prints the
//	                                  seconds that a query took in the best round, and a round's hits
type Engine struct {
	*Peer
	// Index makes an index in an empty folder from the HTML files below pages, and counts them.
	Index  func(ctx context.Context, index, pages string) (measure.Sample, error)
	driver []string
}

// Asking is a way to put a query.
type Asking string

// The ways. Every engine can do Ranking, and Lucene the others too.
const (
	Ranking    Asking = "ranking" // the top 10 ids, with the engine's own default between words
	StoredText Asking = "text"    // and their stored text
	AllWords   Asking = "all"     // as Ranking, of the pages that have every word
	Phrase     Asking = "phrase"
)

// Every side repeats a set of queries so long and so often at least, to warm its compiler and caches.
const (
	LeastTime   = 5 * time.Second
	LeastRounds = 8
)

func (e Engine) ask(queries []string, args ...string) measure.Command {
	return measure.Command{Args: slices.Concat(e.driver, args), Stdin: lines(queries)}
}

// Rank gives each query's top 10, as paths of files.
func (e Engine) Rank(ctx context.Context, index string, queries []string) ([][]string, error) {
	output, err := e.ask(queries, "rank", index).Output(ctx)
	var rankings [][]string
	for line := range strings.Lines(output) {
		paths := strings.FieldsFunc(line, func(r rune) bool { return r == '\t' || r == '\n' })
		for i, path := range paths {
			paths[i] = corpus.PageFile(strings.TrimPrefix(path, "/"))
		}
		rankings = append(rankings, paths)
	}
	if err == nil && len(rankings) != len(queries) {
		err = fmt.Errorf("%s answered %d of %d queries", e.Name, len(rankings), len(queries))
	}
	return rankings, err
}

// Time gives the seconds that a query takes on one thread of a warm process, parsing included, and counts the hits.
func (e Engine) Time(ctx context.Context, index string, asking Asking, queries []string) (sample measure.Sample, err error) {
	output, err := e.ask(queries, "time", index, string(asking), fmt.Sprint(LeastTime.Seconds()), fmt.Sprint(LeastRounds)).Output(ctx)
	if err == nil {
		_, err = fmt.Sscan(output, &sample.Value, &sample.Count)
	}
	return sample, err
}

func (k Kit) classPath() string {
	path := []string{k.driver(""), "/usr/share/java/jsoup.jar"}
	for _, part := range []string{"core", "analyzers-common", "queryparser", "queries", "sandbox"} {
		jars, _ := filepath.Glob("/usr/share/java/lucene-" + part + "-8*.jar")
		path = append(path, jars...)
	}
	return strings.Join(path, ":")
}

func (k Kit) java() []string { return []string{"java", "-cp", k.classPath(), "Lucene"} }

func compileLucene(ctx context.Context, k Kit) (string, error) {
	if _, err := measure.Program("javac", "-cp", k.classPath(), k.driver("Lucene.java")).Output(ctx); err != nil {
		return "", err
	}
	return measure.Program(append(k.java(), "version")...).Output(ctx)
}

// IndexLuceneText indexes lines of a title, a tab and a body, and stores no text.
func (k Kit) IndexLuceneText(ctx context.Context, index string, pages io.Reader) (measure.Sample, error) {
	command := k.Lucene().ask(nil, "text", index)
	command.Stdin = pages
	return counted(ctx, command, ownCount)
}

// Lucene has jsoup's text, the English analyzer, positions, stored text, and BM25 over title and body.
func (k Kit) Lucene() Engine {
	engine := Engine{Peer: Lucene, driver: k.java()}
	engine.Index = func(ctx context.Context, index, pages string) (measure.Sample, error) {
		return counted(ctx, engine.ask(nil, "index", index, pages), ownCount)
	}
	return engine
}

// python is Debian's own, which has Xapian's bindings.
const python = "/usr/bin/python3"

// Omega is Xapian as its own site search sets it up, with spelling correction.
func (k Kit) Omega() Engine {
	engine := Engine{Peer: Xapian, driver: []string{python, k.driver("omega.py")}}
	engine.Index = func(ctx context.Context, index, pages string) (measure.Sample, error) {
		sample, _, err := measure.Program("omindex", "--spelling", "--db", index, "--url", "/", pages).Run(ctx)
		if err != nil {
			return sample, err
		}
		held, err := counted(ctx, engine.ask(nil, "count", index), ownCount)
		sample.Count = held.Count
		return sample, err
	}
	return engine
}

// Pagefind ranks with its own search script. It does not Time.
func (k Kit) Pagefind() Engine {
	return Engine{Peer: Pagefind, driver: []string{"node", k.driver("pagefind.mjs")},
		Index: func(ctx context.Context, index, pages string) (measure.Sample, error) {
			return counted(ctx, measure.Program("pagefind", "--site", pages, "--output-path", index), `Indexed (\d+) pages`)
		}}
}

// SphinxInput lays the HTML files below pages out in dir, as Sphinx reads them. That is not timed.
func SphinxInput(dir, pages string) error {
	paths, err := corpus.Files(pages, ".html")
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "pages.tsv"))
	if err != nil {
		return err
	}
	defer file.Close()
	oneLine := strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")
	for i, path := range paths {
		page, err := os.ReadFile(filepath.Join(pages, path))
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(file, "%d\t%s\n", i+1, oneLine.Replace(string(page))); err != nil {
			return err
		}
	}
	return file.Close()
}

// IndexSphinx indexes the input in dir: HTML stripped, stemmed, with positions.
func (k Kit) IndexSphinx(ctx context.Context, dir string) (measure.Sample, error) {
	command := measure.Command{Args: []string{"indexer", "--noprogress", "-c", k.driver("sphinx.conf"), "pages"}, Dir: dir}
	return counted(ctx, command, `total (\d+) docs`)
}

// ExtractPDFs has pdftotext print the text of each file in dir, one after another.
func ExtractPDFs(ctx context.Context, dir string) (total measure.Sample, err error) {
	paths, err := corpus.Files(dir, ".pdf")
	for _, path := range paths {
		sample, text, err := measure.Program("pdftotext", filepath.Join(dir, path), "-").Run(ctx)
		if err != nil {
			return total, err
		}
		if total = total.Plus(sample); strings.TrimSpace(text) != "" {
			total.Count++
		}
	}
	return total, err
}
