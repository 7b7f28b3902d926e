package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/session"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func archive(t testing.TB, version uint64, name string) []byte {
	var b bytes.Buffer
	a, err := newArchiveWriter(t.Context(), &b, Label{Version: version})
	must(t, err)
	must(t, errors.Join(a.addBytes(name, []byte("the content")), a.close()))
	return b.Bytes()
}

func contents(data []byte) (all string, err error) {
	a, err := newArchiveReader(bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	err = a.each(func(name string, _ fs.FileMode, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, 1<<20))
		all += name + ": " + string(text) + "\n"
		return err
	})
	return all, err
}

func TestNoDamageIsTakenForContent(t *testing.T) {
	sound := archive(t, formatVersion, "etc/stoplist")
	refused := func(err error) bool { return errors.Is(err, codec.ErrCorrupt) || errors.Is(err, ErrNoBackup) }
	for i := range 8 * len(sound) {
		flipped := slices.Clone(sound)
		flipped[i/8] ^= 1 << (i % 8)
		if got, err := contents(flipped); !refused(err) && (err != nil || got != "etc/stoplist: the content\n") {
			t.Errorf("with bit %d flipped it holds %q (%v)", i, got, err)
		}
	}
	for size := range len(sound) {
		if _, err := contents(sound[:size]); !refused(err) {
			t.Errorf("cut to %d bytes it gives %v", size, err)
		}
	}
}

func TestWhatIsRefusedMakesNoHome(t *testing.T) {
	sound := archive(t, formatVersion, "etc/stoplist")
	for want, data := range map[string][]byte{
		"newer webindex":          archive(t, formatVersion+1, "etc/stoplist"),
		"no file of etc/ or db/":  archive(t, formatVersion, "etc/../../stoplist"),
		"damaged: unexpected EOF": sound[:len(sound)-3],
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "file"), data, 0o600))
		_, _, err := Restore(t.Context(), filepath.Join(dir, "home"), filepath.Join(dir, "file"), true)
		if files, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || len(files) != 1 {
			t.Errorf("got %v and the files %v, want %s", err, files, want)
		}
	}
}

// backedUp makes a home with one site, and its backup.
func backedUp(t *testing.T, settings string) (h *home.Home, path string) {
	h, err := home.Open(t.TempDir())
	must(t, err)
	must(t, os.WriteFile(h.Etc(home.SettingsFile), []byte(settings), 0o600))
	h, err = home.Open(h.Dir)
	must(t, err)
	addSite(t, h, "http://first.test/")
	path = filepath.Join(t.TempDir(), "backup.tar.gz")
	_, err = Write(t.Context(), h, path)
	must(t, err)
	return h, path
}

func addSite(t *testing.T, h *home.Home, root site.URL) (host *hostdb.Host) {
	must(t, hostdb.With(t.Context(), h, func(db *hostdb.Hosts) (err error) {
		host, _, err = db.Add(root, nil)
		return err
	}))
	return host
}

func TestAHomeInUseIsNotReplaced(t *testing.T) {
	h, path := backedUp(t, "")
	_, lock, err := home.Enter(t.Context(), h.Dir)
	must(t, err)
	if _, _, err := Restore(t.Context(), h.Dir, path, true); err == nil || !strings.Contains(err.Error(), "in use; stop its programs") {
		t.Errorf("restore gave %v", err)
	}
	must(t, lock.Close())
	_, _, err = Restore(t.Context(), h.Dir, path, true)
	must(t, err)
}

func TestDatabasesOnAnotherDiskStayThere(t *testing.T) {
	h, path := backedUp(t, "")
	elsewhere := filepath.Join(t.TempDir(), "db")
	must(t, errors.Join(os.Rename(h.DB(""), elsewhere), os.Symlink(elsewhere, h.DB(""))))
	_, kept, err := Restore(t.Context(), h.Dir, path, true)
	must(t, err)
	for _, name := range []string{"host_db", kept + "/host_db"} {
		_, err := os.Stat(filepath.Join(elsewhere, name))
		must(t, err)
	}
}

func TestADamagedDatabaseReplacesNoBackup(t *testing.T) {
	h, path := backedUp(t, "")
	before, err := os.ReadFile(path)
	must(t, err)
	tables, _ := filepath.Glob(h.DB("host_db/*.sst"))
	must(t, os.WriteFile(tables[0], []byte("overwritten"), 0o600))
	_, err = Write(t.Context(), h, path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "damaged") || !bytes.Equal(before, after) {
		t.Errorf("the backup gave %v", err)
	}
}

func TestNumbersOnTheBrokerAreNotGivenOutAgain(t *testing.T) {
	cluster, err := session.StartCluster(t.TempDir(), 1, "")
	must(t, err)
	defer cluster.Close()
	h, path := backedUp(t, fmt.Sprintf("[spool]\nurl = %q\n", cluster.URL))
	files, err := spool.Open(t.Context(), h)
	must(t, err)
	defer files.Close()
	for _, name := range []spool.Name{spool.Stamp{Site: 1, Crawl: 7}.Name(spool.Job), spool.Stamp{Site: 4, Crawl: 1, Part: 1}.Name(spool.Dump)} {
		draft, err := files.Create(t.Context(), name)
		must(t, err)
		_, err = draft.Write([]byte("later work"))
		must(t, errors.Join(err, draft.Publish()))
	}
	_, _, err = Restore(t.Context(), h.Dir, path, true)
	must(t, err)
	if old, added := addSite(t, h, "http://first.test/"), addSite(t, h, "http://second.test/"); old.Crawl != 7 || added.ID != 5 {
		t.Errorf("the last crawl is %d and the new id %d, want 7 and 5", old.Crawl, added.ID)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(archive(f, formatVersion, "db/host_db/000005.sst"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := contents(data); err != nil && !errors.Is(err, codec.ErrCorrupt) && !errors.Is(err, codec.ErrNewer) && !errors.Is(err, ErrNoBackup) {
			t.Errorf("an error of no class: %v", err)
		}
	})
}
