package program

import (
	"errors"
	"os"
	"runtime/pprof"
)

// profiled runs work. If $WEBINDEX_PROFILE names a folder, it leaves a CPU profile there.
func profiled(name string, work func() error) error {
	dir := os.Getenv("WEBINDEX_PROFILE")
	if dir == "" {
		return work()
	}
	file, err := os.CreateTemp(dir, name+"-*.pprof")
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
