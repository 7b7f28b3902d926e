package program

import (
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestArrange(t *testing.T) {
	act := func(*cli.Context) error { return nil }
	root := &cli.Command{Name: "p", Subcommands: []*cli.Command{
		{Name: "add", Action: act, Flags: []cli.Flag{&cli.StringFlag{Name: "delay"}}},
		{Name: "ask", Action: act, Category: FreeText},
	}}
	prepare(root, "p")
	for typed, want := range map[string]string{
		"add URL --delay 0 -v":        "add --delay 0 -v -- URL",
		"--home add --delay=1s add X": "add --home add --delay=1s -- X",
		"add -- --delay add":          "add -- --delay add",
		"add X -h":                    "add --help",
		"ask wal -draft -v":           "ask -v -- wal -draft",
		"add X --dealy 0":             `there is no flag --dealy; did you mean "--delay"?`,
		"add X --delay":               "--delay needs a value",
		"ad X":                        `there is no command "ad"; did you mean "add"?`,
		"":                            "name a command: add, ask",
	} {
		line, err := arrange(root, strings.Fields(typed))
		got := strings.Join(line.args, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got := Printable("é\x1b[2J\n\u009b\u202ex\xff"); got != "é\ufffd[2J \ufffd\ufffdx\ufffd" {
		t.Errorf("got %q", got)
	}
}
