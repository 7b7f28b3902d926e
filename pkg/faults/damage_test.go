package faults

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/disk"
)

// questions read each database, and give the same output for the same home.
var questions = []string{"search --json -n 100 " + steadyWord + " OR " + evenWord, "update dump", "hostmanage export", "externurls --dry-run"}

var timing = regexp.MustCompile(`"took\w*": [\d.e-]+`)

func answerOf(p *process) string { return timing.ReplaceAllString(p.stdout.String(), "") }

// examination is what a sound full home answers, and holds once its spool is drained.
type examination struct {
	sound   *installation
	answers []string
	drained string
}

func examine(t *testing.T) *examination {
	e := &examination{sound: fullHome(t, fullSite(t))}
	in := e.sound.copied(t)
	for _, line := range questions {
		e.answers = append(e.answers, answerOf(in.try(line)))
	}
	in.do(drain...)
	e.drained = in.do("update dump")
	return e
}

// owner is the name by which an error must point to a file: its database's, or its stamp.
func owner(file string) string {
	if rest, ok := strings.CutPrefix(file, "/db/"); ok {
		return strings.Split(rest, "/")[0]
	}
	return strings.Split(filepath.Base(file), "-")[0]
}

// spoil runs every program on a home with one file changed. Each must answer as
// the sound home does, or fail and name the file. It gives all that they complained of.
func (e *examination) spoil(t *testing.T, file string, change func(*installation)) (in *installation, complaints string) {
	in = e.sound.copied(t)
	change(in)
	complains := func(p *process) bool {
		if complaint := p.stderr.String(); p.status != 0 && !strings.Contains(complaints+complaint, owner(file)) {
			t.Errorf("the file is not named: %s", p)
		}
		complaints += p.stderr.String()
		return p.status != 0
	}
	for i, line := range questions {
		if p := in.try(line); !complains(p) && answerOf(p) != e.answers[i] {
			t.Errorf("%s gives a wrong answer:\n%s", line, difference(answerOf(p), e.answers[i]))
		}
	}
	for _, line := range drain {
		complains(in.try(line))
	}
	p := in.try("update dump")
	complains(p)
	if wrong := difference(p.stdout.String(), e.drained); strings.Contains(wrong, "unwanted:") || wrong != "" && complaints == "" {
		t.Errorf("the catalog differs:\n%s", wrong)
	}
	return in, complaints
}

var digits = regexp.MustCompile(`\d+`)

// damageFiles flips a bit in, and cuts, each file at some places; with sample, only one file of each kind, once.
func damageFiles(t *testing.T, places int, sample bool) {
	e, random, seen := examine(t), rand.New(rand.NewPCG(5, 5)), map[string]bool{}
	files := readFolder(t, e.sound.dir)
	tried := 0
	for _, file := range slices.Sorted(maps.Keys(files)) {
		data, kind := files[file], digits.ReplaceAllString(file, "")
		if len(data) == 0 || strings.HasPrefix(file, "/etc/") || strings.HasSuffix(file, ".counts") || sample && seen[kind] {
			continue
		}
		seen[kind] = true
		for i := range 2 * places {
			at, spoilt := random.IntN(len(data)), slices.Clone(data)
			switch i {
			case 2, 3:
				at = len(data) - 1
			case 4, 5:
				at = 0
			}
			name := fmt.Sprintf("%s flipped at %d", file, at)
			if spoilt[at] ^= 1 << random.IntN(8); i%2 == 1 {
				name, spoilt = fmt.Sprintf("%s cut at %d", file, at), data[:at]
			}
			tried++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				_, complaints := e.spoil(t, file, func(in *installation) { must(t, os.WriteFile(in.path(file), spoilt, 0o600)) })
				// A database has bytes that nothing reads; the other files have none.
				if checked := !strings.HasPrefix(file, "/db/") || strings.HasSuffix(file, "/current"); (checked || complaints != "") && !strings.Contains(complaints, "damaged") {
					t.Errorf("no program calls it damaged: %s", complaints)
				}
			})
		}
	}
	t.Logf("%d damaged files tried", tried)
}

func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	damageFiles(t, 1, true)
}

func TestDamagedFilesSoak(t *testing.T) {
	soak(t)
	damageFiles(t, 10, false)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// laterFrames gives a framed spool file as a later release would write it.
func laterFrames(data []byte) []byte {
	line, frames, _ := bytes.Cut(data, []byte(" 1\n"))
	later := append(slices.Clone(line), " 2\n"...)
	for sum := crc32.Checksum(later, castagnoli); len(frames) > 0; {
		length, size := binary.Uvarint(frames)
		end := size + int(length)
		sum = crc32.Update(sum, castagnoli, frames[size:end])
		later, frames = binary.LittleEndian.AppendUint32(append(later, frames[:end]...), sum), frames[end+crc32.Size:]
	}
	return later
}

func laterDump(data []byte) []byte {
	data = bytes.Replace(data, []byte("webindex-version: 1"), []byte("webindex-version: 2"), 1)
	last := bytes.LastIndex(data, []byte("Webindex-Seal: "))
	_, block, _ := bytes.Cut(data[last:], []byte("\r\n\r\n"))
	sum := crc32.Update(crc32.Checksum(data[:last], castagnoli), castagnoli, bytes.TrimSuffix(block, []byte("\r\n\r\n")))
	return regexp.MustCompile(`(?i)(Webindex-Seal: )\w+`).ReplaceAll(data, fmt.Appendf(nil, "${1}%08x", sum))
}

func laterPointer(data []byte) []byte {
	fields := "2" + string(data[1:bytes.LastIndexByte(data, ' ')+1])
	return fmt.Appendf(nil, "%s%08x\n", fields, crc32.ChecksumIEEE([]byte(fields)))
}

func laterStore(t *testing.T, dir string) {
	store, err := disk.OpenStore(disk.OS, dir, disk.PebbleOptions(disk.OS))
	must(t, err)
	batch := store.NewBatch()
	must(t, batch.Set([]byte("version"), []byte("2"), pebble.NoSync))
	must(t, store.Commit(batch))
	must(t, store.Close())
}

func TestNewerFormatsAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	e := examine(t)
	files := readFolder(t, e.sound.dir)
	changes := map[string]func(*installation){}
	for file, data := range files {
		later := laterFrames
		switch {
		case strings.HasSuffix(file, ".warc"):
			later = laterDump
		case strings.HasSuffix(file, "/current"):
			later = laterPointer
		case !strings.HasPrefix(file, "/spool/"):
			continue
		}
		changes[file] = func(in *installation) { must(in.t, os.WriteFile(in.path(file), later(data), 0o600)) }
	}
	for _, dir := range []string{"/db/host_db", "/db/exturls_db"} {
		changes[dir] = func(in *installation) { laterStore(in.t, in.path(dir)) }
	}
	for file, change := range changes {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			protected := func(in *installation) map[string][]byte {
				files := readFolder(t, in.dir)
				maps.DeleteFunc(files, func(name string, _ []byte) bool { return !strings.HasPrefix(name, strings.TrimSuffix(file, "current")) })
				return files
			}
			var before map[string][]byte
			in, complaints := e.spoil(t, file, func(in *installation) {
				change(in)
				before = protected(in)
			})
			if !strings.Contains(complaints, "newer webindex; upgrade") || strings.Contains(complaints, "damaged") {
				t.Errorf("the programs say: %s", complaints)
			}
			if !maps.EqualFunc(protected(in), before, bytes.Equal) {
				t.Error("it was changed")
			}
		})
	}
}
