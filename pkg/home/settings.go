package home

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"webindex/pkg/site"
	"webindex/pkg/spelling"
)

// SettingsFile is the settings file's name in etc/.
const SettingsFile = "webindex.toml"

// Settings is the settings file. Each table has a file of its own in this package.
type Settings struct {
	Site        SiteDefaults `toml:"site"`
	Crawl       Crawl        `toml:"crawl"`
	Search      Search       `toml:"search"`
	Collections Collections  `toml:"collection"`
	Groups      Groups       `toml:"groups"`
	Spool       Spool        `toml:"spool"`
}

// DefaultSettings are those of an empty settings file.
func DefaultSettings() Settings {
	return Settings{Site: SiteDefaults{site.DefaultSettings()}, Crawl: defaultCrawl(), Search: defaultSearch(), Spool: defaultSpool()}
}

func readSettings(path string) (Settings, error) {
	settings := DefaultSettings()
	text, err := ReadTextFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return settings, err
	}
	// A setting that is copied from a web page may come with no-break spaces.
	meta, err := toml.Decode(strings.ReplaceAll(text, "\u00a0", " "), &settings)
	if err != nil {
		return settings, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	for _, key := range meta.Undecoded() {
		if key[0] != "site" {
			return settings, fmt.Errorf("%s: %w", path, unknownKey(key))
		}
	}
	for _, err := range []error{settings.Crawl.check(), settings.Search.check(), settings.Collections.check(), settings.Groups.check(), settings.Spool.check()} {
		if err != nil {
			return settings, fmt.Errorf("%s: %w", path, err)
		}
	}
	return settings, nil
}

// unknownKey walks down Settings along the key, to suggest a name from the table where it goes astray.
func unknownKey(key toml.Key) error {
	table := reflect.TypeFor[Settings]()
	for i, name := range key {
		if table.Kind() == reflect.Map {
			table = table.Elem()
			continue
		}
		for table.Kind() == reflect.Slice || table.Kind() == reflect.Pointer {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			break
		}
		known := tableKeys(table)
		at := slices.Index(known, name)
		if at >= 0 {
			table = table.Field(at).Type
			continue
		}
		if owner := tableOf(name); i == 0 && owner != "" {
			return fmt.Errorf("the setting %q belongs under the line [%s]", name, owner)
		}
		return fmt.Errorf("there is no setting %q; %s", key[:i+1].String(), spelling.Suggest(name, known))
	}
	return fmt.Errorf("there is no setting %q; remove it", key.String())
}

func tableKeys(table reflect.Type) []string {
	var keys []string
	for field := range table.Fields() {
		keys = append(keys, field.Tag.Get("toml"))
	}
	return keys
}

// tableOf names the table that has a setting of this name.
func tableOf(name string) string {
	if _, err := site.FindOption(site.OptionName(name)); err == nil {
		return "site"
	}
	for field := range reflect.TypeFor[Settings]().Fields() {
		if field.Type.Kind() == reflect.Struct && slices.Contains(tableKeys(field.Type), name) {
			return field.Tag.Get("toml")
		}
	}
	return ""
}

// SiteDefaults is the table [site]: the settings of every site that does not have its own.
type SiteDefaults struct{ site.Settings }

// UnmarshalTOML reads the table through site.Options, as flags and forms are read.
func (d *SiteDefaults) UnmarshalTOML(value any) (err error) {
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New("write [site] on a line of its own, with the defaults for sites below it")
	}
	overrides := site.Overrides{}
	for name, value := range table {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		values := make([]string, len(items))
		for i, item := range items {
			values[i] = fmt.Sprint(item)
		}
		overrides[site.OptionName(name)] = values
	}
	d.Settings, err = d.With(overrides)
	return err
}
