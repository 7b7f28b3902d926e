package faults

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
)

// pending is a home that holds a site's even edition, and is due to crawl the odd one.
type pending struct {
	*installation
	site  *website
	dumps [2]string
}

func newPending(t *testing.T) *pending {
	p := &pending{installation: install(t), site: serve(t, generate(40, 300))}
	p.dumps = editions(t, p.site)
	p.do(p.site.add(), "arcontrol", p.site.setDue())
	p.site.edition.Add(1)
	return p
}

// hinder runs the pipeline in a bad condition, in which each line that it prints
// must name the cause. Then search still answers, and once relieved one run ends the work.
func (p *pending) hinder(in *installation, cause string, relieve func()) (failed bool) {
	in.t.Helper()
	for _, line := range []string{"retrieve", "parse", "update", "arcontrol"} {
		run := in.try(line)
		failed = failed || run.status != 0
		complaints := strings.Split(strings.TrimSpace(run.stderr.String()), "\n")
		for _, complaint := range complaints {
			if run.status != 0 && (run.status != 1 || !strings.Contains(complaint, cause) || strings.Contains(complaint, "damaged") || len(complaints) > 1 && line != "arcontrol") {
				in.t.Error(run)
			}
		}
	}
	relieve()
	in.do("arcontrol")
	in.holds(p.dumps[1])
	return failed
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	mount := t.TempDir()
	if err := exec.Command("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", mount).Run(); err != nil {
		t.Skip("cannot mount a small file system; TestSimulatedFaults fills a simulated one")
	}
	t.Cleanup(func() { must(t, exec.Command("umount", mount).Run()) })
	p, failures := newPending(t), 0
	in := install(t)
	in.dir = filepath.Join(mount, "home")
	for _, free := range []int{0, 8, 24, 64, 96, 128} {
		must(t, os.RemoveAll(in.dir))
		must(t, os.CopyFS(in.dir, os.DirFS(p.dir)))
		usage, err := disk.OS.GetDiskUsage(mount)
		must(t, err)
		ballast := filepath.Join(mount, "ballast")
		must(t, os.WriteFile(ballast, make([]byte, int(usage.AvailBytes)-free<<10), 0o600))
		if p.hinder(in, "no space left on device; free some space", func() {
			in.do("search "+steadyWord, "hostmanage list")
			must(t, os.Remove(ballast))
		}) {
			failures++
		}
	}
	if failures < 3 {
		t.Errorf("only %d runs met a full disk", failures)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	t.Parallel()
	p := newPending(t)
	const nobody = 65534
	bin := p.bin
	if os.Getuid() == 0 { // no permission stops root
		bin = t.TempDir()
		must(t, os.CopyFS(bin, os.DirFS(p.bin)))
		must(t, os.Chmod(filepath.Dir(bin), 0o755))
	}
	for _, folder := range []string{".", "spool", "spool/leases", "db/host_db", "db/webindex_db", "db/webindex_db/live", "db/webindex_db/checkpoints"} {
		in := p.copied(t)
		if in.bin = bin; os.Getuid() == 0 {
			in.adapt = func(c *exec.Cmd) { c.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody} }
			must(t, exec.Command("chown", "-R", fmt.Sprint(nobody), in.dir).Run())
		}
		must(t, exec.Command("chmod", "-R", "a-w", in.path(folder)).Run())
		if !p.hinder(in, "permission denied", func() {
			in.do("search "+steadyWord, "hostmanage list")
			must(t, exec.Command("chmod", "-R", "u+w", in.dir).Run())
		}) {
			t.Errorf("nothing failed with %s read-only", folder)
		}
	}
}

func TestTooFewFileHandles(t *testing.T) {
	t.Parallel()
	p, failures := newPending(t), 0
	for _, limit := range []int{12, 14, 16, 19, 22, 26, 32} {
		in := p.copied(t)
		in.adapt = func(c *exec.Cmd) {
			c.Path, c.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, limit), "sh"}, c.Args...)
		}
		if p.hinder(in, "too many open files", func() { in.adapt = nil }) {
			failures++
		}
	}
	if failures == 0 {
		t.Error("no run was short of handles")
	}
}

// A clock that was set back a year shows as times a year ahead in all that was stored before.
func TestClockSetBack(t *testing.T) {
	t.Parallel()
	p, ahead := newPending(t), time.Now().AddDate(1, 0, 0)
	h, err := home.Open(p.dir)
	must(t, err)
	must(t, newMachine(h, disk.OS).run(t.Context(), edit(func(host *hostdb.Host) {
		host.Early, host.Queued, host.Health.LastCrawl, host.Health.LastSuccess = false, ahead, ahead, ahead
	})))
	must(t, filepath.WalkDir(p.dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".lease") {
			must(t, os.WriteFile(path, append(binary.BigEndian.AppendUint64(nil, uint64(ahead.UnixNano())), make([]byte, 17)...), 0o600))
		}
		return errors.Join(err, os.Chtimes(path, ahead, ahead))
	}))
	p.do("arcontrol")
	p.holds(p.dumps[1])
	p.site.repeats()
	if p.do("arcontrol", "arcontrol"); p.site.repeats() > 0 {
		t.Error("the site stays due")
	}
}

func TestOverlappingRunsDoTheWorkOnce(t *testing.T) {
	t.Parallel()
	p := newPending(t)
	p.site.repeats()
	p.site.before.Store(new(func(*http.Request) { time.Sleep(5 * time.Millisecond) }))
	var runs []*process
	for range 3 {
		for _, line := range []string{"arcontrol -l", "retrieve -l", "parse -l", "update -l", "arcontrol backup " + p.path("backup.tar.gz")} {
			runs = append(runs, p.start(line))
		}
		time.Sleep(100 * time.Millisecond)
	}
	for _, run := range runs {
		if p.wait(run).status != 0 || run.stderr.Len() > 0 {
			t.Error(run)
		}
	}
	p.do("parse -l", "update -l")
	p.holds(p.dumps[1])
	if n := p.site.repeats(); n > 0 {
		t.Errorf("%d pages were fetched twice", n)
	}
	logs := readFolder(t, p.path("logs"))
	for log, done := range map[string]string{"/parse.log": "msg=parsed program=parse", "/update.log": "msg=merged program=update"} {
		if n := strings.Count(string(logs[log]), done+" file=000001-000002-000001."); n != 1 {
			t.Errorf("%s tells %d times of the first part:\n%s", log, n, logs[log])
		}
	}
	restored := install(t)
	restored.do("arcontrol restore "+p.path("backup.tar.gz"), "arcontrol")
	restored.holds(p.dumps[1])
}

func TestSignalsKeepWhatWasFetched(t *testing.T) {
	t.Parallel()
	p := newPending(t)
	for line, signal := range map[string]syscall.Signal{"retrieve": syscall.SIGINT, "arcontrol": syscall.SIGTERM} {
		in := p.copied(t)
		p.site.repeats()
		if run := in.interrupt(p.site, 20, line, signal); run.status != 1 || !strings.Contains(run.stderr.String(), "stopped by a signal") {
			t.Error(run)
		}
		in.do("arcontrol")
		in.holds(p.dumps[1])
		if n := p.site.repeats(); n > 1 {
			t.Errorf("%d pages were fetched again after %s got %s", n, line, signal)
		}
	}
}

func TestSecretsStayWithTheirOwner(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	w := serve(t, map[string][]byte{"/index.html": []byte(`<body>Links <a href="http://me:` + secret + `@outside.test/">out</a> <a href="moved">in</a></body>`)})
	in := install(t)
	in.do("exchange id", w.add())
	key, err := os.ReadFile(in.path("etc/exchange.key"))
	must(t, err)
	withPassword := strings.Replace(w.root(), "//", "//me:"+secret+"@", 1)
	var said strings.Builder
	run := func(lines ...string) {
		for _, line := range lines {
			p := in.try(line + " -v -l")
			fmt.Fprintln(&said, p.stdout.String(), p.stderr.String())
		}
	}
	run("arcontrol", "update dump", "externurls --dry-run", "arcontrol backup "+in.path("backup.tar.gz"), "exchange id", "arcontrol status",
		"hostmanage add "+withPassword, "hostmanage add "+strings.TrimPrefix(withPassword, "http://"), "hostmanage add ftp"+withPassword[4:], "hostmanage add http://me:"+secret+"@[bad/",
		"hostmanage show "+withPassword, "hostmanage explain "+withPassword, "hostmanage block --reason x "+withPassword, "hostmanage list --domain "+withPassword,
		"retrieve --url "+withPassword, "retrieve "+withPassword, "arcontrol "+withPassword, "arcontrol status "+withPassword, "update "+withPassword, "parse "+withPassword,
		"exchange peer add other --address "+withPassword)
	in.env = []string{"HTTP_PROXY=" + withPassword}
	must(t, os.WriteFile(in.path("etc/webindex.toml"), []byte(fullSettings), 0o600))
	run("hostmanage add "+indexedSite, "arcontrol", "hostmanage explain --live "+indexedSite)
	must(t, os.WriteFile(in.path("etc/webindex.toml"), []byte("[spool]\nurl = \"nats"+withPassword[4:]+"\"\n"), 0o600))
	run("arcontrol status --json")
	for _, name := range []string{"etc/exchange.key", "backup.tar.gz"} {
		if info, err := os.Stat(in.path(name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v (%v)", name, info, err)
		}
	}
	for _, log := range readFolder(t, in.path("logs")) {
		said.Write(log)
	}
	for line := range strings.Lines(said.String()) {
		if strings.Contains(line, secret) || strings.Contains(line, strings.Split(string(key), "\n")[1]) {
			t.Errorf("a secret shows: %s", line)
		}
	}
}
