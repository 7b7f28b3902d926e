// Command bleve is Bleve as a site indexer, on all cores: bleve index INDEX HTML_DIR
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"webindex/pkg/bench/corpus"
)

const batchSize = 200

func main() {
	if err := build(os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func build(dir, pages string) error {
	paths, err := corpus.Files(pages, ".html")
	if err != nil {
		return err
	}
	mapping, body := bleve.NewIndexMapping(), bleve.NewTextFieldMapping()
	body.Analyzer, body.IncludeInAll, body.DocValues = en.AnalyzerName, false, false
	mapping.DefaultMapping.AddFieldMappingsAt("body", body)
	index, err := bleve.New(filepath.Join(dir, "bleve"), mapping)
	if err != nil {
		return err
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.NumCPU())
	for chunk := range slices.Chunk(paths, batchSize) {
		workers.Go(func() error {
			batch := index.NewBatch()
			for _, path := range chunk {
				page, err := os.ReadFile(filepath.Join(pages, path))
				if err := errors.Join(err, batch.Index(path, map[string]string{"body": text(page)})); err != nil {
					return err
				}
			}
			return index.Batch(batch)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	count, err := index.DocCount()
	fmt.Println(count, "pages")
	return errors.Join(err, index.Close())
}

func text(page []byte) string {
	var text strings.Builder
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			text.Write(tokens.Text())
			text.WriteByte(' ')
		}
	}
	return text.String()
}
