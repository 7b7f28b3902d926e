package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"webindex/pkg/bench/measure"
	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/session"
)

// program is the path of one of webindex's programs.
func program(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("WEBINDEX_BIN"), filepath.Join(session.Root(), "bin")), name)
}

// installation is a home, and the real programs run in it.
type installation struct {
	ctx context.Context
	dir string
}

// noDelay is the one setting of timed crawls that is not the default; lines for the table [site] may follow.
const noDelay = "[site]\ndelay = \"0s\"\n"

// install sets a home up in dir, with this settings file and these sites.
func (b *bench) install(dir, settings string, urls []string) (installation, error) {
	in := installation{b.ctx, dir}
	h, err := home.Open(dir)
	if err != nil {
		return in, err
	}
	list := h.Etc("sites")
	if err := errors.Join(os.WriteFile(h.Etc(home.SettingsFile), []byte(settings), 0o640), os.WriteFile(list, []byte(strings.Join(urls, "\n")), 0o640)); err != nil {
		return in, err
	}
	_, err = in.command("hostmanage", "import", list).Output(b.ctx)
	return in, err
}

// newHome is install in a folder of the suite, which it empties first.
func (b *bench) newHome(name, settings string, urls []string) (installation, error) {
	dir, err := b.emptyDir(name)
	if err != nil {
		return installation{}, err
	}
	return b.install(dir, settings, urls)
}

// madeHome is a home whose sites are searchable, for rows that only read it or put it to use.
func (b *bench) madeHome(name, settings string, urls []string) (installation, error) {
	dir, err := b.made(name, func(dir string) error {
		in, err := b.install(dir, settings, urls)
		if err == nil {
			_, err = in.run("arcontrol")
		}
		return err
	})
	return installation{b.ctx, dir}, err
}

func (in installation) command(name string, args ...string) measure.Command {
	return measure.Program(slices.Concat([]string{program(name), "--home", in.dir}, args)...)
}

// run runs command lines one after another; their words have no spaces.
func (in installation) run(lines ...string) (measure.Sample, error) {
	commands := make([]measure.Command, len(lines))
	for i, line := range lines {
		words := strings.Fields(line)
		commands[i] = in.command(words[0], words[1:]...)
	}
	return measure.InTurn(in.ctx, commands...)
}

// time is run, once the disk has nothing else to do.
func (in installation) time(lines ...string) (measure.Sample, error) {
	measure.Settle()
	return in.run(lines...)
}

// report runs a command with --json, and reads what it prints.
func report[T any](in installation, name string, args ...string) (value T, cost measure.Sample, err error) {
	cost, output, err := in.command(name, append([]string{"--json"}, args...)...).Run(in.ctx)
	if err == nil {
		err = json.Unmarshal([]byte(output), &value)
	}
	return value, cost, err
}

type listedSite struct {
	URL   string
	Pages int
}

// indexed counts the pages whose text is searchable.
func (in installation) indexed() (pages int, err error) {
	sites, _, err := report[[]listedSite](in, "hostmanage", "list")
	for _, site := range sites {
		pages += site.Pages
	}
	return pages, err
}

type listedPage struct {
	URL    string
	State  page.State
	Reason string
}

// wasRead reports whether the page was fetched and parsed, whatever then became of it.
func (p listedPage) wasRead() bool {
	return slices.Contains([]page.State{page.StateIndexed, page.StateDuplicate, page.StateEmpty, page.StateNoIndex, page.StateRedirect}, p.State)
}

// pages lists the known URLs of these sites.
func (in installation) pages(urls ...string) (pages []listedPage, err error) {
	for _, url := range urls {
		listed, _, err := report[[]listedPage](in, "hostmanage", "pages", url)
		if err != nil {
			return nil, err
		}
		pages = append(pages, listed...)
	}
	return pages, nil
}

// answer is what search prints and serves.
type answer struct {
	Hits []struct{ URL string }
}

// finds checks that a search for a word that only one page holds gives that page.
func (in installation) finds(word, url string) error {
	found, _, err := report[answer](in, "search", word)
	if err == nil && (len(found.Hits) == 0 || found.Hits[0].URL != url) {
		err = fmt.Errorf("a search for %s does not find the edited page %s", word, url)
	}
	return err
}

// size is that of the catalog, with its checkpoints.
func (in installation) size() (measure.Sample, error) {
	return measure.DiskUse(filepath.Join(in.dir, "db", "webindex_db"))
}
