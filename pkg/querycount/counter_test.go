package querycount

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/home"
)

var today = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func newHome(t *testing.T) *home.Home {
	h, err := home.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func count(t *testing.T, h *home.Home, at time.Time, found bool, queries ...string) {
	t.Helper()
	counter := NewCounter(h)
	for _, query := range queries {
		counter.Add(query, found)
	}
	if err := counter.Flush(t.Context(), at); err != nil {
		t.Fatal(err)
	}
}

func TestThirtyDaysAreSummed(t *testing.T) {
	h := newHome(t)
	count(t, h, today.AddDate(0, 0, -30), true, "expired")
	count(t, h, today.AddDate(0, 0, -29), true, "Write  Ahead", "vacuum")
	count(t, h, today, true, " write ahead", "", strings.Repeat("x", MaxLength+1))
	count(t, h, today, false, "write ahead", "zzz", "zzz")
	got, err := Read(h, today, 2)
	want := Report{6, []Count{{"write ahead", 3, 1}, {"zzz", 2, 2}}, []Count{{"zzz", 2, 2}, {"write ahead", 3, 1}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if names, _ := dayFiles(h); len(names) != 2 {
		t.Errorf("kept %v, want two days", names)
	}
}

func TestAFloodDropsTheRarest(t *testing.T) {
	h := newHome(t)
	count(t, h, today, true, "wanted", "wanted")
	for round := range 2 {
		var flood []string
		for i := range 2 * MaxPerDay {
			flood = append(flood, fmt.Sprint(round, " ", i))
		}
		count(t, h, today, false, flood...)
	}
	got, err := Read(h, today, 10*MaxPerDay)
	if err != nil || len(got.Frequent) != MaxPerDay || got.Frequent[0].Query != "wanted" {
		t.Errorf("kept %d queries, first %v, error %v", len(got.Frequent), got.Frequent[0], err)
	}
}

func TestADamagedDayCostsOnlyItself(t *testing.T) {
	h := newHome(t)
	count(t, h, today.AddDate(0, 0, -1), true, "kept")
	damaged := encode([]Count{{"lost", 1, 0}})
	damaged[7] ^= 1
	if err := os.WriteFile(filepath.Join(Folder(h), dayFile(today)), damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(h, today, 10); !errors.Is(err, codec.ErrCorrupt) || got.Searches != 1 {
		t.Errorf("got %v, %v", got, err)
	}
	counter := NewCounter(h)
	counter.Add("new", true)
	if err := counter.Flush(t.Context(), today); !errors.Is(err, codec.ErrCorrupt) {
		t.Errorf("the damage was not reported: %v", err)
	}
	if got, err := Read(h, today, 10); err != nil || got.Searches != 2 {
		t.Errorf("after a fresh start, got %v, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode([]Count{{"a", 2, 1}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := (tally{}).decode(data); err != nil && !errors.Is(err, codec.ErrCorrupt) && !errors.Is(err, codec.ErrNewer) {
			t.Error(err)
		}
	})
}
