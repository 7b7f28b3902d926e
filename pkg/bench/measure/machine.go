package measure

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

// Machine describes the hardware, the kernel and how busy they are.
func Machine() string {
	memory, _ := procBytes("/proc/meminfo", "MemTotal")
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	load, _ := os.ReadFile("/proc/loadavg")
	var release, lastMinute string
	_, _ = fmt.Sscan(string(kernel)+string(load), &release, &lastMinute)
	return fmt.Sprintf("%d cores of %s, %s of memory, Linux %s, load %s at the start",
		runtime.NumCPU(), procField("/proc/cpuinfo", "model name"), Bytes(memory), release, lastMinute)
}

func procField(file, name string) string {
	text, _ := os.ReadFile(file)
	if match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "an unknown kind"
}

func procBytes(file, name string) (float64, error) {
	var kib float64
	if _, err := fmt.Sscanf(procField(file, name), "%f kB", &kib); err != nil {
		return 0, fmt.Errorf("%s has no %s: %w", file, name, err)
	}
	return kib * 1024, nil
}

// DiskUse adds up the files below dir, counting hard links to one file once.
func DiskUse(dir string) (Sample, error) {
	var use Sample
	seen := map[uint64]bool{}
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		if inode := info.Sys().(*syscall.Stat_t).Ino; !seen[inode] {
			seen[inode] = true
			use.Value += float64(info.Size())
		}
		return nil
	})
	return use, err
}

// NeedDisk fails unless the file system of dir has this many bytes free.
func NeedDisk(dir string, bytes float64) error {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(dir, &stat); err != nil {
		return err
	}
	if free := float64(stat.Bavail) * float64(stat.Bsize); free < bytes {
		return fmt.Errorf("%s has %s free and this needs %s; work elsewhere with -keep DIR, or lower -pages", dir, Bytes(free), Bytes(bytes))
	}
	return nil
}
