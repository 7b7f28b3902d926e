package docs

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"webindex/etc"
	"webindex/pkg/home"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

func read(t *testing.T, from fs.FS, name string) string {
	t.Helper()
	data, err := fs.ReadFile(from, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	sections := strings.Split(read(t, Files, "commands.md"), "\n## ")
	var check func(documented string, words ...string)
	check = func(documented string, words ...string) {
		output, err := exec.Command(filepath.Join(session.Programs(t), words[0]), append([]string{"--complete-after"}, words[1:]...)...).Output()
		if err != nil || !strings.Contains(documented, "`"+strings.Join(words, " ")) {
			t.Errorf("commands.md lacks %s (%v)", words, err)
		}
		for _, next := range strings.Fields(string(output)) {
			if next[0] != '-' {
				check(documented, append(slices.Clone(words), next)...)
				continue
			}
			_, notSetting := site.FindOption(site.OptionName(strings.TrimLeft(next, "-")))
			if notSetting != nil && !regexp.MustCompile("[ `[]"+next+`\b[^-]`).MatchString(documented) {
				t.Errorf("commands.md lacks %s %s", words, next)
			}
		}
	}
	for _, program := range []string{"arcontrol", "exchange", "externurls", "hostmanage", "parse", "retrieve", "search", "update"} {
		own := slices.IndexFunc(sections, func(section string) bool {
			heading, _, _ := strings.Cut(section, "\n")
			return strings.Contains(heading, program)
		})
		check(sections[0]+sections[own], program)
	}
}

// keys lists the settings of a table, and of the tables within it.
func keys(table reflect.Type) (names []string) {
	for table.Kind() == reflect.Map {
		table = table.Elem()
	}
	if table.Kind() == reflect.Struct {
		for field := range table.Fields() {
			if name := field.Tag.Get("toml"); field.Anonymous || field.Type.Kind() == reflect.Map && field.Type.Elem().Kind() == reflect.Struct {
				names = append(names, keys(field.Type)...)
			} else if name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func TestEverySettingIsDocumented(t *testing.T) {
	defaults := home.DefaultSettings()
	var options []string
	for _, option := range site.Options {
		options = append(options, string(option.Name))
	}
	file := read(t, etc.Files, home.SettingsFile)
	for page, names := range map[string][]string{
		"settings.md": append(options, keys(reflect.TypeOf(defaults.Search))...),
		"crawling.md": keys(reflect.TypeOf(defaults.Crawl)),
		"serving.md":  keys(reflect.TypeOf(defaults.Collections)),
		"scaling.md":  keys(reflect.TypeOf(defaults.Spool)),
	} {
		text := read(t, Files, page)
		for _, name := range names {
			if !strings.Contains(text, "`"+name+"`") || !strings.Contains(file, name+" = ") {
				t.Errorf("%s or the settings file lacks %s", page, name)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	root := rootFS()
	pages, _ := fs.Glob(root, "docs/*.md")
	for _, page := range append(pages, "README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(read(t, root, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if text, err := fs.ReadFile(root, target); err != nil || link[2] != "" && !slices.Contains(anchors(string(text)), link[2]) {
				t.Errorf("%s has the broken link %s", page, link[0])
			}
		}
	}
}

func anchors(text string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}
