package peer_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/index"
	"webindex/pkg/operate"
	"webindex/pkg/page"
	"webindex/pkg/peer"
	"webindex/pkg/peer/origin"
	"webindex/pkg/pipeline/merge"
	"webindex/pkg/pipeline/update"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const root site.URL = "http://docs.test/manual/"

var (
	ctx   = context.Background()
	quiet = slog.New(slog.DiscardHandler)
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// server is a home that serves on loopback; its crawls are written by hand.
type server struct {
	t       tester
	name    hostdb.PeerName
	home    *home.Home
	spool   spool.Spool
	id      origin.ID
	address string
	stop    func()

	mu       sync.Mutex
	problems []string
}

func newServer(t tester, name hostdb.PeerName) *server {
	dir, err := os.MkdirTemp("", "exchange")
	s := &server{t: t, name: name}
	s.must(err)
	t.Cleanup(func() { s.stop(); _ = os.RemoveAll(dir); _ = os.RemoveAll(dir + ".backup") })
	s.home, err = home.Open(dir)
	s.must(err)
	s.spool, err = spool.Open(ctx, s.home)
	s.must(err)
	s.serve(nil)
	return s
}

func servers(t *testing.T) (a, b, c *server) {
	t.Parallel()
	return newServer(t, "a"), newServer(t, "b"), newServer(t, "c")
}

// addresses lead from a peer's name to where it listens just now.
var addresses sync.Map

// serve starts the server anew; with forge, as a liar.
func (s *server) serve(forge func([]byte) []byte) {
	if s.stop != nil {
		s.stop()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	serving, err := peer.NewServer(s.home, quiet, s.problem)
	s.must(err)
	s.id, s.address = serving.ID(), serving.ID().String()+".test:1"
	addresses.Store(s.address, listener.Addr().String())
	running, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	s.stop = func() { addresses.Delete(s.address); cancel(); _ = listener.Close(); group.Wait() }
	group.Go(func() {
		if forge == nil {
			_ = serving.Serve(running, listener)
		}
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Lie(running, conn, forge)
		}
	})
}

func (s *server) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatalf("%s: %v", s.name, err)
	}
}

func (s *server) problem(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problems = append(s.problems, err.Error())
}

func (s *server) operator() operate.Operator { return operate.Operator{Home: s.home} }

func (s *server) set(other *server, change func(*hostdb.Peer)) {
	_, _, err := peer.Pair(ctx, s.home, other.name, true, func(p *hostdb.Peer) error {
		p.ID, p.Address = other.id, other.address
		change(p)
		return nil
	})
	s.must(err)
}

// feeds lets others pull all that s has.
func (s *server) feeds(others ...*server) {
	for _, other := range others {
		s.set(other, func(p *hostdb.Peer) { p.Share = []string{"all"} })
		other.set(s, func(p *hostdb.Peer) { p.Pull = []string{"all"} })
	}
}

func (s *server) change(at site.URL, change operate.Change) {
	_, err := s.operator().Set(ctx, operate.Target{Sites: []string{string(at)}}, change)
	s.must(err)
}

func (s *server) remove(at site.URL) {
	_, err := s.operator().Remove(ctx, operate.Target{Sites: []string{string(at)}})
	s.must(err)
	s.update()
}

func (s *server) block(u site.URL, blocked bool) {
	b := site.Block{URL: u, Prefix: u == root, Reason: "a test"}
	s.must(hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
		if blocked {
			return db.SaveBlock(b)
		}
		return db.DeleteBlock(b)
	}))
}

func (s *server) host(at site.URL) (host *hostdb.Host) {
	s.must(hostdb.With(ctx, s.home, func(db *hostdb.Hosts) (err error) {
		host, err = db.At(at)
		return err
	}))
	return host
}

// backUp copies the databases, and gives what puts them back.
func (s *server) backUp() (restore func()) {
	backup := s.home.Dir + ".backup"
	s.must(errors.Join(os.RemoveAll(backup), os.CopyFS(backup, os.DirFS(s.home.DB("")))))
	return func() {
		s.stop()
		s.must(errors.Join(os.RemoveAll(s.home.DB("")), os.CopyFS(s.home.DB(""), os.DirFS(backup))))
		s.serve(nil)
	}
}

// leaf is what one path gives.
type leaf struct {
	outcome    page.Outcome
	flags      page.Flags
	target     string
	paragraphs []string
	links      []string
}

// pages is a site, by path from its root. The start page links to all that are not hidden behind a leading underscore.
type pages map[string]leaf

// prose is a paragraph that hardly compresses.
func prose(seed int) string {
	random, words := rand.New(rand.NewPCG(uint64(seed), 1)), make([]string, 40)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", random.IntN(1<<20))
	}
	return strings.Join(words, " ")
}

func article(seeds ...int) leaf {
	l := leaf{outcome: page.Fetched}
	for _, seed := range seeds {
		l.paragraphs = append(l.paragraphs, prose(seed))
	}
	return l
}

func articles(n, paragraphs int) pages {
	all := pages{}
	for i := range n {
		seeds := make([]int, paragraphs)
		for j := range seeds {
			seeds[j] = i*paragraphs + j
		}
		all[fmt.Sprintf("p%d", i)] = article(seeds...)
	}
	return all
}

func (l leaf) record(at site.URL, path string) (*page.Record, *page.Text) {
	resolve := func(path string) site.URL { u, _ := site.Resolve(at, path); return u }
	record, text := &page.Record{URL: resolve(path), Outcome: l.outcome, Flags: l.flags, Type: page.HTML, Status: 200}, &page.Text{}
	record.Modified = time.Date(2030, 1, 1+len(l.paragraphs), 0, 0, 0, 0, time.UTC)
	if l.target != "" {
		record.Target = resolve(l.target)
	}
	for _, paragraph := range l.paragraphs {
		start := uint32(len(text.Body))
		text.Sections = append(text.Sections, page.Section{Start: start, HeadingEnd: start + 3, Level: 2, Anchor: paragraph[:3]})
		text.Marks = append(text.Marks, page.Mark{Start: start + 4, End: start + 6, Kind: page.EmphasisMark})
		text.Body += paragraph + "\n"
	}
	for _, link := range l.links {
		record.Links = append(record.Links, page.Link{URL: resolve(link), Text: "about " + link})
		if l.flags&page.Frameset != 0 {
			record.Links[len(record.Links)-1].Flags = page.Frame
		}
	}
	return record, text
}

// queue adds a site if need be, and puts a complete crawl of it in the spool.
func (s *server) queue(at site.URL, all pages) { s.write(s.number(at)[0], all) }

// number adds sites if need be, and gives the headers of their next crawls.
func (s *server) number(roots ...site.URL) (headers []spool.Header) {
	s.must(hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
		for _, at := range roots {
			host, _, err := db.Add(at, nil)
			s.must(err)
			host.Crawl++
			s.must(db.Save(host))
			stamp := spool.Stamp{Site: host.ID, Crawl: host.Crawl, Part: 1}
			headers = append(headers, spool.Header{Stamp: stamp, Mode: spool.WholeCrawl, Reading: 1, Scope: site.Scope{Site: site.Site{Root: at}}})
		}
		return nil
	}))
	return headers
}

func (s *server) write(header spool.Header, all pages) {
	at := header.Scope.Site.Root
	out, err := spool.CreateUpdate(ctx, s.spool, header)
	s.must(err)
	start := leaf{outcome: page.Fetched, paragraphs: []string{"welcome to " + string(at)}}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if out.Add(all[path].record(at, path)); path[0] != '_' {
			start.links = append(start.links, path)
		}
	}
	out.Add(start.record(at, ""))
	s.must(out.Publish(&spool.End{Started: time.Now(), Finished: time.Now(), Starts: []site.URL{at}}))
}

func (s *server) crawl(at site.URL, all pages) { s.queue(at, all); s.update() }

func (s *server) update() {
	stage := update.New(s.home, s.spool, quiet, s.problem)
	_, err := stage.Pass(ctx, true)
	s.must(errors.Join(err, stage.Close()))
}

func (s *server) merge() {
	_, err := (&merge.Stage{Home: s.home, Spool: s.spool, Log: quiet, Problem: s.problem}).Run(ctx)
	s.must(err)
}

// cutConn ends after so many bytes.
type cutConn struct {
	net.Conn
	in io.Reader
}

func (c cutConn) Read(b []byte) (int, error) { return c.in.Read(b) }

func (s *server) puller(cutAfter int64) *peer.Puller {
	return &peer.Puller{Home: s.home, Spool: s.spool, Force: true, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		listening, up := addresses.Load(address)
		if !up {
			return nil, errors.New("the server is down")
		}
		conn, err := net.Dial("tcp", listening.(string))
		return cutConn{conn, io.LimitReader(conn, cutAfter)}, err
	}}
}

// pulled is what one pull did.
type pulled struct {
	bytes int64
	story string // a line for each site and each peer's error
}

func (s *server) pullWith(p *peer.Puller) (result pulled) {
	reports, err := p.Pull(ctx)
	s.must(err)
	for _, r := range reports {
		result.bytes += r.Received + r.Sent
		for _, o := range r.Sites {
			result.story += fmt.Sprintf("%s: %s %s +%d -%d %s\n", r.Peer, o.Action, o.URL, o.Pages, o.Deleted, o.Reason)
		}
		if r.Error != "" {
			result.story += fmt.Sprintf("%s: error: %s\n", r.Peer, r.Error)
		}
	}
	return result
}

const uncut = 1 << 40

func (s *server) pull() pulled { return s.pullWith(s.puller(uncut)) }

// sync pulls, merges and updates, and wants the pull's story to hold these words; or with none, no failure.
func (s *server) sync(words ...string) pulled {
	s.t.Helper()
	result := s.pull()
	s.merge()
	s.update()
	for _, want := range words {
		if !strings.Contains(result.story, want) {
			s.t.Fatalf("%s: the pull does not say %q:\n%s", s.name, want, result.story)
		}
	}
	if len(words) == 0 && (strings.Contains(result.story, "error") || strings.Contains(result.story, "failed")) {
		s.t.Fatalf("%s: the pull failed:\n%s", s.name, result.story)
	}
	return result
}

func (s *server) read(use func(*catalog.Snapshot)) {
	snapshot, err := catalog.Open(s.home)
	if errors.Is(err, catalog.ErrEmpty) {
		return
	}
	s.must(err)
	defer snapshot.Close()
	use(snapshot)
}

// searchable checks the catalog, and gives all that it stores of each page that can be found.
func (s *server) searchable() map[site.URL]string {
	all := map[site.URL]string{}
	s.read(func(snapshot *catalog.Snapshot) {
		s.must(snapshot.Check(ctx))
		s.must(snapshot.Index().Check(ctx, func(doc index.Document, standing index.Standing) error {
			if text := cmp.Or(doc.Text, &page.Text{}); !standing.Hidden {
				all[doc.URL] = fmt.Sprintf("%s %d %d %v", doc.Type, doc.Flags, doc.Modified.Unix(), *text)
			}
			return nil
		}))
	})
	return all
}

// mirrors wants s to hold the pages of other, but for some paths.
func (s *server) mirrors(other *server, but ...string) {
	s.t.Helper()
	got, want := s.searchable(), other.searchable()
	for _, path := range but {
		delete(want, root+site.URL(path))
	}
	if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		s.t.Fatalf("%s holds %v, want %v; problems: %q", s.name, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)), s.problems)
	}
	for u := range want {
		if got[u] != want[u] {
			s.t.Fatalf("%s holds %s as\n%s\nwant\n%s", s.name, u, got[u], want[u])
		}
	}
}

func (s *server) holds(want int) {
	if s.t.Helper(); len(s.searchable()) != want {
		s.t.Fatalf("%s holds %v, want %d pages", s.name, slices.Sorted(maps.Keys(s.searchable())), want)
	}
}

func (s *server) waiting(kind spool.Kind) []spool.Name {
	names, err := s.spool.List(ctx, kind)
	s.must(err)
	return names
}
