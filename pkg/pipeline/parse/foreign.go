package parse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/dump"
	"webindex/pkg/extract"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

var errNoSite = errors.New("it holds no page of a site that is crawled here")

// openOutputs bounds the files that are open for a WARC of many sites.
const openOutputs = 32

// File parses another crawler's WARC file, and leaves it where it is.
func (s *Stage) File(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		s.problem(err)
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		s.problem(fmt.Errorf("%s is a folder; name the WARC files in it", path))
		return nil
	}
	switch err := s.foreign(ctx, file, path); {
	case errors.Is(err, codec.ErrCorrupt), errors.Is(err, errNoSite):
		s.problem(fmt.Errorf("%s: %w", path, err))
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	default:
		s.files.Add(1)
	}
	return nil
}

// sorter deals a WARC's pages out to their sites, each under a crawl number of its own.
type sorter struct {
	*Stage
	roster   *hostdb.Roster
	sites    map[site.ID]*foreignSite
	current  *foreignSite // of the capture in hand
	open     []*foreignSite
	stranger site.URL // the first URL of no site
}

type foreignSite struct {
	header spool.Header
	placer *site.Placer
	out    *output
}

func (s *Stage) foreign(ctx context.Context, file io.Reader, name string) error {
	started := time.Now()
	sorter := &sorter{Stage: s, sites: map[site.ID]*foreignSite{}}
	err := hostdb.With(ctx, s.home, func(db *hostdb.Hosts) (err error) {
		sorter.roster, err = db.Roster()
		return err
	})
	if err != nil {
		return err
	}
	for _, host := range sorter.roster.Hosts {
		if host.Source != "" {
			sorter.sites[host.ID] = nil
		}
	}
	in, err := dump.NewForeign(file, name, sorter.want)
	if err != nil {
		return err
	}
	defer in.Close()
	defer func() {
		for _, f := range sorter.open {
			f.out.Discard()
		}
	}()
	pages, err := s.readers.convert(ctx, in.Next, func(_ *dump.Capture, settle func()) (*output, error) {
		if sorter.current.out == nil && len(sorter.open) == openOutputs {
			settle()
			if err := sorter.publish(nil); err != nil {
				return nil, err
			}
		}
		return sorter.outputOf(ctx, sorter.current)
	})
	if err != nil {
		return err
	}
	if pages == 0 && sorter.stranger != "" {
		return fmt.Errorf("%w; add one first, like: hostmanage add %s", errNoSite, sorter.stranger.Parent())
	} else if pages == 0 {
		return errNoSite
	}
	s.pages.Add(int64(pages))
	s.log.Info("parsed", "file", name, "urls", pages)
	return sorter.finish(ctx, &spool.End{Started: started, Finished: time.Now()})
}

func (s *sorter) want(u site.URL) (site.URL, site.Size, bool) {
	owner, _, ok := s.roster.Directory.Owner(u)
	if !ok {
		if s.stranger == "" {
			s.stranger = u
		}
		return "", 0, false
	}
	f, seen := s.sites[owner.ID]
	if !seen {
		scope := s.roster.Scope(owner.ID)
		f = &foreignSite{header: spool.Header{Mode: spool.ForeignDump, Scope: scope, Reading: extract.Reading(scope)}, placer: scope.Placer()}
		s.sites[owner.ID] = f
	} else if f == nil { // received from a peer
		return "", 0, false
	}
	s.current = f
	spelled, where, _ := f.placer.Place(u)
	return spelled, f.header.Scope.Site.Settings.MaxSize, where == site.Inside
}

func (s *sorter) outputOf(ctx context.Context, f *foreignSite) (*output, error) {
	if f.out != nil {
		return f.out, nil
	}
	if f.header.Crawl == 0 {
		f.header.Site = f.header.Scope.Site.ID
		err := hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
			host, err := db.Get(f.header.Site)
			if err != nil {
				return err
			} else if host == nil {
				return fmt.Errorf("%s was removed meanwhile; run this again", f.header.Scope.Site.Root)
			}
			host.Crawl++
			f.header.Crawl = host.Crawl
			return db.Save(host)
		})
		if err != nil {
			return nil, err
		}
	}
	f.header.After, f.header.Part = f.header.Part, f.header.Part+1
	writer, err := spool.CreateUpdate(ctx, s.spool, f.header)
	if err != nil {
		return nil, err
	}
	f.out, s.open = &output{&f.header.Scope.Site.Settings, writer}, append(s.open, f)
	return f.out, nil
}

func (s *sorter) publish(end *spool.End) (err error) {
	for _, f := range s.open {
		err = errors.Join(err, f.out.Publish(end))
		if f.out = nil; end != nil {
			delete(s.sites, f.header.Site)
		}
	}
	s.open = nil
	return err
}

// finish ends every site's crawl, with an empty part if its pages are out already.
func (s *sorter) finish(ctx context.Context, end *spool.End) error {
	err := s.publish(end)
	for _, f := range s.sites {
		if err == nil && f != nil && f.header.Crawl != 0 {
			if _, err = s.outputOf(ctx, f); err == nil {
				err = s.publish(end)
			}
		}
	}
	return err
}
