package home

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"webindex/etc"
)

func settingsOf(t *testing.T, text string) (Settings, error) {
	path := filepath.Join(t.TempDir(), SettingsFile)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readSettings(path)
}

func TestNewHomeHasTheDefaults(t *testing.T) {
	h, err := Open(filepath.Join(t.TempDir(), "new", "home"))
	if err != nil || !reflect.DeepEqual(h.Settings, DefaultSettings()) {
		t.Fatalf("got %+v, %v", h, err)
	}
	if info, err := os.Stat(h.Etc("mail_inform")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("mail_inform cannot be run: %v", err)
	}
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	const clean = "[site]\ndelay = \"2s\"\nexclude = \"/é/\"\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), wide} {
		settings, err := settingsOf(t, text)
		if err != nil || settings.Site.Delay.Std() != 2*time.Second || settings.Site.Exclude[0] != "/%C3%A9/" || settings.Site.Connections != 1 {
			t.Errorf("%q gives %+v, %v", text, settings.Site, err)
		}
	}
}

func TestSettingsErrorsNameTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"[site]\ndealy = '1s'":             `did you mean "delay"?`,
		"[stie]\ndelay = '1s'":             `did you mean "site"?`,
		"delay = '1s'":                     "belongs under the line [site]",
		"[site]\ndelay = 1":                "with a unit",
		"[site]\n\ndelay = 1s":             "line 3",
		"# caf\xe9":                        "line 1 is not UTF-8",
		"[groups]\na = ['b']\nb = ['a']\n": "holds itself",
	} {
		if _, err := settingsOf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestABrokersPasswordIsNeverTakenForItsHost(t *testing.T) {
	for _, secret := range []string{"me:a long secret", "me:123/secret", "me:123?secret", "me:#secret", "secret/token", "me:secret,more", "me:secret%"} {
		_, err := settingsOf(t, "[spool]\nurl = 'nats://"+secret+"@broker.test:4222'")
		if err == nil || !strings.Contains(err.Error(), "%20 for a space") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v", secret, err)
		}
	}
	spool := Spool{URL: "nats://me:a%20long%2Fsecret@a.test:4222, wss://me:p@ss@b.test/nats"}
	if servers, err := spool.Servers(); err != nil || servers != "a.test:4222, b.test" {
		t.Errorf("the servers are %q (%v)", servers, err)
	}
}

func TestLines(t *testing.T) {
	got := Lines("# all\n\n\u00a0a.test/#top  # why\n\ufeffc#\n\x1a")
	if want := []Line{{3, "a.test/#top"}, {4, "c#"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSettingsFileShowsTheDefaults(t *testing.T) {
	file, err := etc.Files.ReadFile(SettingsFile)
	if err != nil {
		t.Fatal(err)
	}
	shown, err := settingsOf(t, regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(string(file), "$1"))
	if got, want := fmt.Sprintf("%+v", shown), fmt.Sprintf("%+v", DefaultSettings()); err != nil || got != want {
		t.Errorf("it shows\n%s, %v; the defaults are\n%s", got, err, want)
	}
	_, examples, _ := strings.Cut(string(file), "other tables:")
	if shown, err = settingsOf(t, regexp.MustCompile(`(?m)^#`).ReplaceAllString(examples, "")); err != nil || len(shown.Collections) != 1 {
		t.Errorf("its examples give %+v, %v", shown, err)
	}
}
