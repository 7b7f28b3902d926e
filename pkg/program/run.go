package program

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"webindex/pkg/home"
)

// Run is one run of a command: its flags, arguments and context, its home and its log.
type Run struct {
	*cli.Context
	Home *home.Home
	// Log takes Info for what -v shows and -l keeps, and Debug for what only both together keep.
	Log *slog.Logger
	// Terminal is whether a person is watching; else a pipeline program that succeeds prints nothing.
	Terminal bool
	// Stderr takes problems and -v's lines; a progress meter may put itself here.
	Stderr io.Writer

	name    string
	file    *slog.Logger
	partial atomic.Bool
}

// Action opens the home and the log around a command.
func Action(act func(*Run) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		h, lock, err := home.Enter(c.Context, c.String("home"))
		if err != nil {
			return err
		}
		defer lock.Close()
		r := &Run{Context: c, Home: h, Terminal: IsTerminal(os.Stdout), Stderr: os.Stderr, name: c.App.Name}
		if err := r.openLog(); err != nil {
			return err
		}
		if err = act(r); err != nil {
			r.file.Error(err.Error())
		} else if r.partial.Load() {
			err = ExitStatus(ExitPartial)
		}
		return err
	}
}

// CommonArgs are the arguments that give another program this run's home and logging.
func (r *Run) CommonArgs() []string {
	args := []string{"--home", r.Home.Dir}
	for _, name := range []string{"verbose", "log", "log-file"} {
		if r.IsSet(name) {
			args = append(args, "--"+name+"="+r.String(name))
		}
	}
	return args
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Problem names a site, peer or file that failed while the rest goes on; the
// run then ends with exit status 3. It is safe for concurrent use.
func (r *Run) Problem(err error) {
	r.partial.Store(true)
	r.file.Warn(err.Error())
	fmt.Fprintf(r.Stderr, "%s: %s\n", r.name, oneLine(err.Error()))
}

// Printf prints one line of a command's output.
func (r *Run) Printf(format string, args ...any) {
	fmt.Println(Printable(fmt.Sprintf(format, args...)))
}

// Tell prints and logs a change that the operator asked for, on a terminal or not.
func (r *Run) Tell(format string, args ...any) {
	r.file.Info(fmt.Sprintf(format, args...))
	r.Printf(format, args...)
}

// Summary is Printf on a terminal; it is always logged.
func (r *Run) Summary(format string, args ...any) {
	if !r.Terminal {
		r.Log.Info(fmt.Sprintf(format, args...))
		return
	}
	r.Tell(format, args...)
}

// PrintJSON prints a command's report for --json.
func PrintJSON[T any](report T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// Count writes a number with its noun, which takes an s unless the number is 1.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Printable keeps crawled or typed text from acting on a terminal: it replaces
// control characters, line breaks among them, and marks that reorder text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			return ' '
		case unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
