package operate

// A list of URLs, for import and for start files, has one on each line. Blank
// lines and comments are skipped (see home.Lines), and so is what a spreadsheet
// adds: quotes, empty cells, and a first line that only names the column.

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

var (
	columnName = regexp.MustCompile(`(?i)^(url|site|website|host|address|start|folder|link)(e?s)?:?$`)
	// remark matches a whole line that is a comment, or the fence of a list pasted from Markdown.
	remark = regexp.MustCompile("(?m)^[ \t]*(#|// |```).*$")
	// secondURL matches a list whose lines were joined; after a ? or a /, a URL may well hold another.
	secondURL = regexp.MustCompile(`(?i)^[^?]*[,;|]["']?(https?://|www\.|/?~)`)
)

// eachEntry visits a list's entries. An error names the file and the line.
func eachEntry(name, text string, visit func(entry string) error) error {
	first := true
	for _, line := range home.Lines(remark.ReplaceAllString(text, "")) {
		entry := strings.TrimFunc(line.Text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"'“”‘’<>`, r) })
		if entry == "" {
			continue
		}
		var err error
		switch {
		case first && columnName.MatchString(entry):
		case strings.ContainsFunc(entry, unicode.IsSpace) || strings.Contains(entry, `"`) || secondURL.MatchString(entry):
			err = fmt.Errorf("it holds more than a URL; put one on each line, a # before any remark, and %%20 for a space")
		default:
			err = visit(entry)
		}
		if first = false; err != nil {
			return mistakef("%s line %d: %w", name, line.Number, err)
		}
	}
	return nil
}

// parseListed is site.Parse for a line of a list, where a stray word must not pass for a host.
func parseListed(entry string) (site.URL, error) {
	u, err := site.Parse(entry)
	if err == nil && !strings.ContainsAny(u.Host(), ".:") && u.Host() != "localhost" && !strings.Contains(entry, "://") {
		return "", fmt.Errorf("%q is not a web address; if it is a host, write %s, and if it is a remark, put a # before it", entry, u)
	}
	return u, err
}

// parseWithin reads a URL, with or without its scheme, or a path from the host's root or from the folder.
func parseWithin(folder site.URL, entry string) (site.URL, error) {
	entry = strings.ReplaceAll(entry, `\`, "/")
	head, _, _ := strings.Cut(entry, "/")
	whole, err := site.Parse(entry)
	looksLikeHost := strings.Contains(head, ":") || head != entry && strings.Contains(head, ".") && head[0] != '~' && head[0] != '.'
	if looksLikeHost || strings.HasPrefix(entry, "//") || err == nil && whole.TwinHost() == folder.TwinHost() {
		return whole, err
	}
	u, ok := site.Resolve(folder, entry)
	if !ok {
		return "", fmt.Errorf("%q is neither a URL nor a path; write it like /~id/", entry)
	}
	return u, nil
}
