package peer

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/peer/origin"
	"webindex/pkg/session"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const fuzzRoot site.URL = "http://docs.test/"

func sampleEntry(body string) *catalog.Entry {
	return &catalog.Entry{
		Address: "/a", Outcome: page.Fetched, Type: page.HTML, Links: []catalog.EntryLink{{Target: "/b", Text: "next"}},
		Text: page.Text{Title: "A", Body: "Heading\n" + body, Sections: []page.Section{{HeadingEnd: 7, Level: 1}}},
	}
}

func sampleOffer() *offer {
	key := origin.NewKey(make([]byte, 32))
	return &offer{revision: key.Sign(origin.Statement{Root: fuzzRoot, Start: "/", Excerpt: site.ExcerptAuto}, 1), route: []origin.ID{key.ID}}
}

func messages(list ...[]byte) (b []byte) {
	for _, message := range list {
		b = codec.AppendString(b, message)
	}
	return b
}

func fedWire(input []byte) wire {
	return wire{in: bufio.NewReader(bytes.NewReader(input)), out: bufio.NewWriter(io.Discard), renew: func() {}, largest: maxRequest}
}

func TestComparingFindsWhatAPlainComparisonFinds(t *testing.T) {
	session.Property(t, 100, func(t *rapid.T) {
		// Keys with long common prefixes reach the deepest spans.
		keys := rapid.OneOf(rapid.Uint64(), rapid.Uint64Range(0, 300), rapid.Map(rapid.Uint64Range(0, 300), func(n uint64) uint64 { return n << 55 }))
		ours := rapid.MapOfN(keys, rapid.Uint64(), 20, 400).Draw(t, "ours")
		theirs := maps.Clone(ours)
		maps.DeleteFunc(theirs, func(_, sum uint64) bool { return sum%16 == 3 })
		maps.Copy(theirs, rapid.MapOf(keys, rapid.Uint64()).Draw(t, "changes"))
		same := func(sum uint64) uint64 { return sum }
		diff, err := newSet(ours, same).compare(maxEntries, func(spans []byte) (*codec.Decoder, error) {
			d := codec.NewDecoder(spans)
			return codec.NewDecoder(newSet(theirs, same).describe(nil, d)), d.Err()
		})
		for _, key := range diff.gone {
			delete(ours, key)
		}
		for _, it := range diff.changed {
			if sum, has := ours[it.key]; has && sum == it.sum {
				t.Fatalf("%v has not changed", it)
			}
			ours[it.key] = it.sum
		}
		if err != nil || !maps.Equal(ours, theirs) {
			t.Fatalf("the sets still differ: %v", err)
		}
	})
}

func FuzzRecipe(f *testing.F) {
	long := strings.Repeat("Some words of a paragraph, and then some more of them.\n", 30)
	f.Add(long, long[:700]+"news"+long[700:])
	f.Add("", "\x03\x00\x05\x01")
	f.Fuzz(func(t *testing.T, before, after string) {
		held := cut(sampleEntry(before))
		atHand := func() (pieces, error) { return held, nil }
		want, _ := form(sampleEntry(after))
		if got, err := cook(appendRecipe(nil, sampleEntry(after), held.hashes()), atHand); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("the recipe makes %q: %v", got, err)
		}
		_, _ = cook([]byte(after), atHand)
	})
}

func FuzzEntry(f *testing.F) {
	data, _ := form(sampleEntry("text"))
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		entry, err := decodeEntry("/a", data, fuzzRoot)
		if err != nil {
			return
		}
		data, _ = form(entry)
		if again, err := decodeEntry("/a", data, fuzzRoot); err != nil || again.Hash() != entry.Hash() || !bytes.Equal(slices.Concat(cut(entry)...), data) {
			t.Fatalf("an entry changes when it is relayed: %v", err)
		}
	})
}

// FuzzAnswers plays any bytes as a server's answers, to the list of offers and to a site's transfer.
func FuzzAnswers(f *testing.F) {
	o := sampleOffer()
	listed := set{{o.key(), o.sum()}}.append([]byte{answered, 1})
	f.Add(messages(listed, o.append([]byte{answered}), []byte{answered}))
	f.Add(messages(listed, appendRecipe(append(codec.AppendString([]byte{answered}, "/a"), present), sampleEntry("text"), nil), []byte{answered}))
	f.Fuzz(func(t *testing.T, input []byte) {
		fed := func() *client { return &client{wire: fedWire(input), peer: &Defaults, allowed: 1 << 20} }
		offers := map[uint64]*offer{}
		_, _ = fed().refresh(offers)
		for _, got := range offers {
			if got.revision.Origin == o.revision.Origin && got.revision != o.revision && got.revision.Verify() == nil {
				t.Fatalf("a forged revision holds: %+v", got.revision)
			}
		}
		held := &Holding{Revision: o.revision, Manifest: catalog.Manifest{"/old": {Hash: catalog.Hash{1}}}}
		transfer := newTransfer(fed(), job{offer: o, scope: site.Scope{Site: site.Site{Root: fuzzRoot}}}, held)
		transfer.journal = &journal{frames: spool.NewFrameWriter(io.Discard, journalKind, journalHeader{})}
		_ = transfer.fetch()
		for a := range transfer.manifest {
			if !a.URL(fuzzRoot).Under(fuzzRoot) {
				t.Fatalf("%q is taken", a)
			}
		}
	})
}

// FuzzRequests plays any bytes as a peer's requests, to a server and to the comparison of a set.
func FuzzRequests(f *testing.F) {
	h, err := home.Open(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	server, err := NewServer(h, slog.New(slog.DiscardHandler), func(error) {})
	if err != nil {
		f.Fatal(err)
	}
	var items set
	for i := range uint64(100) {
		items = append(items, item{i << 56, i})
	}
	f.Add(messages(append(request(compareRequest, 0), 0, 0), appendKey(request(offersRequest, 0), 1), request(wholeRequest, 1)))
	f.Add(messages(codec.AppendString(request(remindRequest, 0), sampleOffer().revision.Bytes())))
	f.Fuzz(func(t *testing.T, input []byte) {
		_ = server.answerAll(context.Background(), &hostdb.Peer{Share: []string{"all"}}, fedWire(input))
		if answer := items.describe(nil, codec.NewDecoder(input)); len(answer) > spansAtOnce+16*len(items)+8*fanOut*len(items) {
			t.Fatalf("%d bytes are answered with %d", len(input), len(answer))
		}
	})
}

// FuzzPartial reads any two files, and any frame within sound ones.
func FuzzPartial(f *testing.F) {
	header := PartialHeader{Revision: sampleOffer().revision}
	file := func(kind spool.Kind, frame []byte) []byte {
		var b bytes.Buffer
		frames := spool.NewFrameWriter(&b, kind, header)
		frames.Frame(frame)
		_ = frames.Close()
		return b.Bytes()
	}
	line := Change{Address: "/a", Line: catalog.Line{Hash: sampleEntry("text").Hash()}}.appendLine(nil)
	recipe := appendRecipe(nil, sampleEntry("text"), nil)
	f.Add(line, recipe, true)
	f.Add(file(spool.PartialUpdate, line), file(spool.PartialExcerpt, recipe), false)
	f.Fuzz(func(t *testing.T, lines, recipes []byte, framed bool) {
		if framed {
			lines, recipes = file(spool.PartialUpdate, lines), file(spool.PartialExcerpt, recipes)
		}
		p := &Partial{}
		p.lines, _ = spool.NewFrameReader(bytes.NewReader(lines), spool.PartialUpdate, &p.Header)
		p.recipes, _ = spool.NewFrameReader(bytes.NewReader(recipes), spool.PartialExcerpt, &p.Header)
		if p.lines == nil || p.recipes == nil {
			return
		}
		for c, err := range p.Changes {
			if again, _ := decodeChange(c.appendLine(nil)); err == nil && (again.Address != c.Address || again.Line != c.Line) {
				t.Fatalf("%+v is read back as %+v", c, again)
			}
			if err == nil && CheckAddress(c.Address, header.Revision.Bounds()) == nil {
				_, _ = new(Holding).Rebuild(c.Address, c.Recipe, fuzzRoot)
			}
		}
	})
}
