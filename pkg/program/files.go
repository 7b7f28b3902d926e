package program

import "golang.org/x/sys/unix"

// FileLimit is how many files the process may have open.
func FileLimit() int {
	const unlimited = 1 << 30
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) != nil {
		return unlimited
	}
	return int(min(files.Cur, unlimited))
}
