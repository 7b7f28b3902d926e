package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"webindex/pkg/session"
)

// Each way to install gives programs that crawl and serve a site outside the checkout, and not as root.
func TestInstallSoak(t *testing.T) {
	if os.Getenv("WEBINDEX_SOAK") == "" {
		t.Skip("set WEBINDEX_SOAK=1 to build the packages")
	}
	work, err := os.MkdirTemp("", "webindex-install-")
	if err != nil || os.Chmod(work, 0o755) != nil {
		t.Fatal("no open folder: ", err)
	}
	defer os.RemoveAll(work)
	run := func(t *testing.T, script string) {
		if err := shell(t, work, script).Run(); err != nil {
			t.Fatalf("%s: %v", script, err)
		}
	}
	run(t, "git clone -q 'file://"+session.Root()+"' clone; make -C clone dist PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	for name, install := range map[string]string{
		"clone":   "make -C clone install DESTDIR=$PWD/from-clone PREFIX=/usr",
		"tarball": "mkdir -p from-tarball/usr; tar -C from-tarball/usr --strip-components 1 -xf clone/dist/*.tar.gz",
		"deb":     "dpkg-deb -x clone/dist/*.deb from-deb",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("dpkg-deb"); err != nil && name == "deb" {
				t.Skip("dpkg-deb is not installed")
			}
			run(t, install+"; mkdir -m 777 home-"+name)
			prefix := filepath.Join(work, "from-"+name, "usr")
			if pages, _ := filepath.Glob(prefix + "/share/man/man1/webindex*"); len(pages) != 9 {
				t.Errorf("the manual pages are %s", strings.Join(pages, ", "))
			}
			command := exec.Command(prefix+"/bin/webindex", "arcontrol", "start", exampleSite(t), "--delay", "0", "--listen", ":0")
			command.Dir, command.Stderr = "/", t.Output()
			command.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + filepath.Join(work, "home-"+name)}
			if os.Geteuid() == 0 {
				const nobody = 65534
				command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			}
			serves(t, command, "log")
		})
	}
}
