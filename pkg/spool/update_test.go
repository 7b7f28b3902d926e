package spool

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"testing"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

var (
	sampleStamp = Stamp{Site: 1, Crawl: 2, Part: 3}
	sampleText  = page.Text{
		Title: "T", Language: "en", Body: "Head\nsome text", ExcerptStart: 5,
		Sections: []page.Section{{Start: 0, HeadingEnd: 4, Level: 2, Anchor: "h"}}, Marks: []page.Mark{{Start: 5, End: 9}},
	}
)

func sampleRecords(n, links int) []*page.Record {
	records := []*page.Record{{URL: "http://a.test/gone", Outcome: page.Gone, Status: 410}}
	for i := range n {
		record := &page.Record{URL: site.URL(fmt.Sprint("http://a.test/", i)), Outcome: page.Fetched, At: time.Unix(1e9, 0).UTC(), Modified: time.Unix(-5, 0).UTC()}
		for j := range links {
			record.Links = append(record.Links, page.Link{URL: site.URL(fmt.Sprint("http://a.test/", i*links/2+j)), Text: fmt.Sprint(j % 7), Flags: page.Frame})
		}
		records = append(records, record)
	}
	return records
}

func writeSample(t testing.TB, records []*page.Record) *Folder {
	folder, err := OpenFolder(disk.OS, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w, err := CreateUpdate(t.Context(), folder, Header{Stamp: sampleStamp})
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		w.Add(record, &sampleText)
	}
	if err := w.Publish(&End{Cut: "max-pages"}); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestUpdateRoundTrip(t *testing.T) {
	records := sampleRecords(40, maxRepeats/10)
	r, err := OpenUpdate(t.Context(), writeSample(t, records), sampleStamp)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for _, want := range records {
		got, text, err := r.Next()
		if err != nil || !reflect.DeepEqual(got, want) || want.Outcome == page.Fetched && !reflect.DeepEqual(*text, sampleText) {
			t.Fatalf("%s differs: %v", want.URL, err)
		}
	}
	if _, _, err := r.Next(); !errors.Is(err, io.EOF) || r.End.Cut != "max-pages" {
		t.Errorf("the end is %v, %v", r.End, err)
	}
}

func TestDamageIsDetected(t *testing.T) {
	folder := writeSample(t, sampleRecords(2, 3))
	for _, kind := range []Kind{Update, Excerpt} {
		file, err := os.ReadFile(folder.path(sampleStamp.Name(kind).String()))
		if err != nil || Verify(bytes.NewReader(file), kind) != nil {
			t.Fatal("the whole file is refused: ", err)
		}
		for i := range file {
			flipped := bytes.Clone(file)
			flipped[i] ^= 1 << (i % 8)
			for _, damaged := range [][]byte{file[:i], flipped, append(bytes.Clone(file), file[i])} {
				if err := Verify(bytes.NewReader(damaged), kind); !errors.Is(err, ErrCorrupt) {
					t.Fatalf(".%s damaged at %d: %v", kind, i, err)
				}
			}
		}
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	var file bytes.Buffer
	line := fmt.Sprintf("webindex update %d\n", FormatVersion+1)
	fw := NewFrameWriter(io.Discard, Update, 0)
	fw.w.Reset(&file)
	fw.sum = crc32.Checksum([]byte(line), castagnoli)
	file.WriteString(line)
	fw.Frame([]byte("anything"))
	if err := errors.Join(fw.Close(), Verify(&file, Update)); !errors.Is(err, codec.ErrNewer) || errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// The checksums keep a fuzzer from the decoders, so this hands them frames directly.
func FuzzFrames(f *testing.F) {
	f.Add(sampleText.Append(nil))
	f.Add(append(sampleRecords(1, 0)[1].Append([]byte{recordFrame}), 1, 0, 1, 'u', 0, 0, 0))
	f.Add([]byte("webindex update 1\n\x02{}"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		_, err := new(UpdateReader).decodeRecord(frame)
		for _, err := range []error{err, Verify(bytes.NewReader(frame), Update)} {
			if err != nil && !errors.Is(err, ErrCorrupt) {
				t.Error(err)
			}
		}
		var text, again page.Text
		d := codec.NewDecoder(frame)
		if text.Decode(d); d.Err() == nil {
			if again.Decode(codec.NewDecoder(text.Append(nil))); !reflect.DeepEqual(text, again) {
				t.Errorf("%+v comes back as %+v", text, again)
			}
		}
	})
}
