package extract

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"webindex/pkg/page"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

var mediaByExtension = map[string]string{".html": "text/html", ".xhtml": xhtmlMedia, ".txt": "text/plain", ".md": "text/markdown"}

func eachArchive(t testing.TB, visit func(name string, archive *txtar.Archive)) {
	names, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		visit(name, archive)
	}
}

func flagNames[T ~uint8](flags T, names ...string) (list string) {
	for bit, name := range names {
		if flags&(1<<bit) != 0 {
			list += " " + name
		}
	}
	return list
}

func show(record page.Record, text page.Text) string {
	var b strings.Builder
	field := func(name string, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s: %s\n", name, strings.TrimSpace(value))
		}
	}
	field("outcome", map[page.Outcome]string{page.File: "file", page.MovedTemporarily: "moved"}[record.Outcome])
	field("flags", flagNames(record.Flags, "noindex", "nosnippet", "adult", "frameset", "shell"))
	field("reason", record.Reason)
	field("target", string(record.Target))
	if !record.Modified.IsZero() {
		field("modified", record.Modified.String())
	}
	field("title", text.Title)
	field("description", text.Description)
	field("keywords", text.Keywords)
	field("language", string(text.Language))
	field("body", strings.ReplaceAll(text.Body, "\n", " / "))
	for _, s := range text.Sections {
		field("section", fmt.Sprintf("%d %s #%s", s.Level, text.Body[s.Start:s.HeadingEnd], s.Anchor))
	}
	var marks []string
	for _, m := range text.Marks {
		marks = append(marks, fmt.Sprintf([]string{"[%s]", "*%s*"}[m.Kind], text.Body[m.Start:m.End]))
	}
	field("marks", strings.Join(marks, " "))
	for _, l := range record.Links {
		field("link", fmt.Sprintf("%s %q%s", strings.TrimPrefix(string(l.URL), "http://site.test"), l.Text,
			flagNames(l.Flags, "nofollow", "unendorsed", "navigation", "frame")))
	}
	return b.String()
}

var capitals = regexp.MustCompile(`[A-Z]{2,}`)

func TestCases(t *testing.T) {
	eachArchive(t, func(name string, archive *txtar.Archive) {
		rewritten := txtar.Archive{Comment: archive.Comment}
		for i, file := range archive.Files {
			extension := path.Ext(file.Name)
			if extension == ".want" {
				continue
			}
			record, text := readBody(t, mediaByExtension[extension], string(file.Data))
			got := txtar.File{Name: strings.TrimSuffix(file.Name, extension) + ".want", Data: []byte(show(record, text))}
			rewritten.Files = append(rewritten.Files, file, got)
			if !*update && string(got.Data) != string(archive.Files[i+1].Data) {
				t.Errorf("%s: %s gives\n%s\nwant\n%s", name, file.Name, got.Data, archive.Files[i+1].Data)
			}
			if filepath.Base(name) == "menus.txtar" && capitals.MatchString(text.Body) {
				t.Errorf("%s: furniture is left in %q", file.Name, text.Body)
			}
		}
		if *update {
			must(t, os.WriteFile(name, txtar.Format(&rewritten), 0o644))
		}
	})
}
