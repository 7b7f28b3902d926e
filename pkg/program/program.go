// Package program answers: what do all eight programs do alike? It gives them
// their common flags, their home and log, and their exit status.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"webindex/pkg/disk"
)

// Version is set by the build.
var Version = "0.2.0"

// The exit statuses.
const (
	ExitDone    = 0
	ExitFailed  = 1
	ExitUsage   = 2
	ExitPartial = 3
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks an error as wrong usage, for exit status 2.
func Usage(err error) error { return usageError{err} }

// Usagef is Usage for a formatted message, which should suggest the fix.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// ExitStatus ends the program with this status and no message, when all has been said.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// JSONFlag is --json, for commands that list or report.
func JSONFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

func commonFlags() []cli.Flag {
	const category = "Every program:"
	return []cli.Flag{
		&cli.StringFlag{Name: "home", Category: category, TakesFile: true, Usage: "keep everything in `DIR` (default: $WEBINDEX_HOME, else ~/.local/share/webindex)"},
		&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Category: category, Usage: "say what is being done"},
		&cli.BoolFlag{Name: "log", Aliases: []string{"l"}, Category: category, Usage: "log to the home's logs/"},
		&cli.StringFlag{Name: "log-file", Aliases: []string{"L"}, Category: category, TakesFile: true, Usage: "log to `FILE`, relative to the home"},
		&cli.BoolFlag{Name: "version", Category: category, Usage: "print the version"},
	}
}

// Main runs a program and exits. SIGINT and SIGTERM end the action's context; a second one kills.
func Main(app *cli.App) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(report(app.Name, profiled(app.Name, func() error { return run(ctx, app, os.Args[1:]) })))
}

func run(ctx context.Context, app *cli.App, args []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fatal, ok := cause.(disk.Fatal)
			if !ok {
				panic(cause)
			}
			err = fatal
		}
	}()
	app.HideVersion, app.HideHelpCommand, app.DisableSliceFlagSeparator = true, true, true
	app.ExitErrHandler = func(*cli.Context, error) {}
	root := &cli.Command{Name: app.Name, Flags: app.Flags, Subcommands: app.Commands, Action: app.Action}
	prepare(root, app.Name)
	app.Flags, app.OnUsageError = root.Flags, root.OnUsageError
	// These two serve the package's completions and manual pages, and are no flags for people.
	if len(args) > 0 && args[0] == "--complete-after" {
		_, err := fmt.Println(strings.Join(completions(root, args[1:]), "\n"))
		return err
	} else if len(args) == 1 && args[0] == "--man-page" {
		_, err := fmt.Print(manPage(app, root))
		return err
	}
	line, err := arrange(root, args)
	if err != nil {
		return err
	}
	if line.version {
		_, err := fmt.Printf("%s (webindex) %s\n", app.Name, Version)
		return err
	}
	return app.RunContext(ctx, append([]string{app.Name}, line.args...))
}

// prepare gives a command and those below it the common flags and one-line usage errors.
func prepare(command *cli.Command, path string) {
	command.Flags = append(command.Flags, commonFlags()...)
	for _, flag := range command.Flags {
		if toggle, ok := flag.(*cli.BoolFlag); ok {
			toggle.DisableDefaultText = true
		}
	}
	command.HideHelpCommand = true
	command.OnUsageError = func(_ *cli.Context, err error, _ bool) error {
		return Usagef("%w; see %s --help", err, path)
	}
	for _, sub := range command.Subcommands {
		prepare(sub, path+" "+sub.Name)
	}
}

func report(name string, err error) int {
	if err == nil {
		return ExitDone
	}
	if status, ok := errors.AsType[ExitStatus](err); ok {
		return int(status)
	}
	message := err.Error()
	switch {
	case errors.Is(err, context.Canceled):
		message = "stopped by a signal; the next run finishes the work"
	case errors.Is(err, syscall.ENOSPC):
		message += "; free some space and run it again"
	case errors.Is(err, syscall.EMFILE):
		message += "; raise the limit (ulimit -n) and run it again"
	case errors.Is(err, os.ErrPermission) && !strings.Contains(message, "--home"), errors.Is(err, syscall.EROFS):
		message += "; run it as the home's owner, or choose another with --home DIR"
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, oneLine(message))
	if _, ok := errors.AsType[usageError](err); ok {
		return ExitUsage
	}
	return ExitFailed
}
