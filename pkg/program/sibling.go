package program

import (
	"fmt"
	"os"
	"path/filepath"
)

// Sibling gives the path of another of the programs, which lie in one folder.
func Sibling(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing; keep all of webindex's programs in one folder", path)
	}
	return path, nil
}
