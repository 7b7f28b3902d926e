package origin

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

func TestFirstUsersShareOneKeyThatOnlyTheOwnerReads(t *testing.T) {
	h, err := home.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	keys := make([]Key, 4)
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() { keys[i], _ = LoadKey(h) })
	}
	group.Wait()
	for _, key := range keys {
		info, _ := os.Stat(h.Etc(KeyFile))
		_ = os.Chmod(h.Etc(KeyFile), 0o644)
		if again, err := LoadKey(h); err != nil || again.ID != key.ID || info.Mode().Perm() != 0o600 {
			t.Errorf("the key %s comes back as %s with the mode %v: %v", key.ID, again.ID, info.Mode(), err)
		}
	}
	seed := keys[0].private().Seed()
	if shown := fmt.Sprintf("%+v", keys[0]); strings.Contains(shown, strings.Trim(fmt.Sprintf("%d", seed), "[]")) {
		t.Error("printing a key shows it")
	}
	if id, err := ParseID(" " + strings.ToUpper(keys[0].ID.String()) + "\r\n"); err != nil || id != keys[0].ID {
		t.Errorf("the id is read back as %s: %v", id, err)
	}
}

func FuzzRevision(f *testing.F) {
	signed := NewKey(make([]byte, 32)).Sign(Statement{Root: "http://docs.test/a/", Start: "/a/b.html", Excerpt: site.ExcerptAuto, Adult: true}, 7)
	f.Add(signed.Bytes())
	for bit := range 8 * len(signed.Bytes()) {
		if data := signed.Bytes(); bit%7 == 0 {
			data[bit/8] ^= 1 << (bit % 8)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ParseRevision(data)
		if holds := err == nil && r.Verify() == nil; holds && r.Origin == signed.Origin && r != signed || !holds && bytes.Equal(data, signed.Bytes()) {
			t.Fatalf("%+v holds: %t", r, holds)
		}
	})
}
