package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Site is a folder of files.
type Site struct {
	Name string
	Dir  string
	URL  string // with a final slash, once it is served
}

// Files lists the regular files below dir whose names end in suffix, by their paths from there, in order.
func Files(dir, suffix string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

// Mirror makes dir hold those files of the site that keep accepts. They are
// hard links where possible, so a change must replace a file, as AddParagraph does.
func (s Site) Mirror(dir string, keep func(path string) bool) (Site, error) {
	paths, err := Files(s.Dir, "")
	if err != nil {
		return Site{}, err
	}
	for _, path := range paths {
		from, to := filepath.Join(s.Dir, path), filepath.Join(dir, path)
		if !keep(path) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o750); err != nil {
			return Site{}, err
		}
		if os.Link(from, to) != nil {
			if err := rewrite(from, to, slices.Clone); err != nil {
				return Site{}, err
			}
		}
	}
	return Site{Name: s.Name, Dir: dir}, nil
}

var afterHeading = regexp.MustCompile(`(?i)</h[12]>|$`)

// AddParagraph puts a paragraph below the first large heading of a mirror's page, or else at its end.
func (s Site) AddParagraph(path, text string) error {
	file := filepath.Join(s.Dir, path)
	return rewrite(file, file, func(page []byte) []byte {
		return slices.Insert(page, afterHeading.FindIndex(page)[1], []byte("<p>"+text+"</p>")...)
	})
}

func rewrite(from, to string, change func([]byte) []byte) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to+".new", change(data), 0o640); err != nil {
		return err
	}
	return os.Rename(to+".new", to)
}

// PageFile names the file that a server answers a path with.
func PageFile(path string) string {
	if path == "" || strings.HasSuffix(path, "/") {
		return path + "index.html"
	}
	return path
}
