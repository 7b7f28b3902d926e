package measure

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAlternateTakesTurnsAndMedians(t *testing.T) {
	var order string
	side := func(name string, values ...float64) Side {
		return Side{name, func() (Sample, error) {
			order += name
			sample := Sample{Value: values[0], Peak: values[0], Count: int(values[0])}
			values = values[1:]
			return sample, nil
		}}
	}
	series, err := Alternate(3, side("a", 9, 1, 2), side("b", 3, 5, 4))
	if err != nil || order != "abbaab" {
		t.Fatalf("order %s, %v", order, err)
	}
	if got, want := series[0].Summary(), (Sample{Value: 2, Peak: 9, Count: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestReportJudgesTargets(t *testing.T) {
	var report Report
	ours, peer := Series{"webindex", []Sample{{Value: 1}, {Value: 2}}}, Single("peer", Sample{Value: 3})
	report.Add("a", Line{"met", Seconds, ours, peer, Better(2)})
	report.Add("b", Line{"missed", Seconds, ours, peer, Better(3)})
	report.Add("c", Line{"alone", Seconds, ours, Series{}, Better(2)})
	report.Add("d", Line{"bound", Seconds, Single("", Sample{Value: 0.0312}), Series{}, AtMost(0.03)})
	var printed strings.Builder
	report.Print(&printed, "t")
	const want = `## t

| row | work | webindex | peer | its figure | ratio | target | met |
| --- | --- | --- | --- | --- | --- | --- | --- |
| a | met | 1.5 s (1 s to 2 s) | peer | 3 s | 2.00x | ≥ 2x | yes |
| b | missed | 1.5 s (1 s to 2 s) | peer | 3 s | 2.00x | ≥ 3x | **no** |
| c | alone | 1.5 s (1 s to 2 s) |  |  |  | ≥ 2x | no peer |
| d | bound | 31.2 ms |  |  |  | ≤ 30 ms | **no** |

`
	if printed.String() != want {
		t.Errorf("got:\n%s", &printed)
	}
}

func TestPeakIsTheCommandsOwn(t *testing.T) {
	if _, err := os.Stat(Timer); err != nil {
		t.Skip("GNU time is absent")
	}
	ballast := bytes.Repeat([]byte{1}, 100*MB)
	small, output, err := Program("echo", "hello").Run(t.Context())
	if err != nil || output != "hello\n" || small.Peak > 20*MB {
		t.Errorf("echo: peak %s, %q, %v", Bytes(small.Peak), output, err)
	}
	runtime.KeepAlive(ballast)
	large, _, err := Program("sh", "-c", "dd if=/dev/zero of=/dev/null bs=50M count=1; true").Run(t.Context())
	if err != nil || large.Peak < 50*MB {
		t.Errorf("a child of the command: peak %s, %v", Bytes(large.Peak), err)
	}
	if _, _, err := Program("sh", "-c", "echo no luck >&2; exit 3").Run(t.Context()); err == nil || err.Error() != "sh: exit status 3: no luck" {
		t.Errorf("a failure: %v", err)
	}
}

func TestDiskUseCountsHardLinksOnce(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(filepath.Join(dir, "a"), filepath.Join(dir, "b")); err != nil {
		t.Fatal(err)
	}
	if use, err := DiskUse(dir); err != nil || use.Value != 5 {
		t.Errorf("got %v, %v", use.Value, err)
	}
}
