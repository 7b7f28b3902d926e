package home

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextSize is the largest file of settings or lists that is read.
const MaxTextSize = 256 << 20

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadText reads a file that an operator saved, in UTF-8 or, with a BOM, UTF-16.
// Its lines then end in a line feed. Errors start with name.
func ReadText(r io.Reader, name string) (string, error) {
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(r, MaxTextSize+1), xunicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxTextSize {
		return "", fmt.Errorf("%s is larger than %d MB; split it", name, MaxTextSize>>20)
	}
	text := lineEnds.Replace(string(data))
	if bad := strings.IndexAny(text, "\x00"+string(utf8.RuneError)); bad >= 0 {
		return "", fmt.Errorf("%s line %d is not UTF-8 text; save the file as UTF-8", name, 1+strings.Count(text[:bad], "\n"))
	}
	return text, nil
}

// ReadTextFile is ReadText for a path.
func ReadTextFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return ReadText(f, path)
}

// Line is one entry of a list.
type Line struct {
	Number int // from 1
	Text   string
}

// Lines gives a list's entries, trimmed, without blank lines and comments. A
// comment starts with a # at the start of a line or after a space.
func Lines(text string) []Line {
	var lines []Line
	for i, line := range strings.Split(text, "\n") {
		previous := ' '
		for at, r := range line {
			if r == '#' && blank(previous) {
				line = line[:at]
				break
			}
			previous = r
		}
		if line = strings.TrimFunc(line, blank); line != "" {
			lines = append(lines, Line{i + 1, line})
		}
	}
	return lines
}

// blank takes in what pasting and joining files leave behind: zero-width spaces, BOMs and DOS's end mark.
func blank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' || r == '\x1a' }
