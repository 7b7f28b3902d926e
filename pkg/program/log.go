package program

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// maxLogSize is the size at which a log moves to NAME.1, in place of the last one there.
const maxLogSize = 10 << 20

func (r *Run) openLog() error {
	r.file = slog.New(slog.DiscardHandler)
	path := r.String("log-file")
	if path == "" && r.Bool("log") {
		path = filepath.Join(r.Home.Logs(), r.name+".log")
	}
	if path != "" {
		log := &logFile{path: r.Home.Path(path)}
		if _, err := log.Write(nil); err != nil {
			return fmt.Errorf("cannot write the log: %w; name another with -L FILE", err)
		}
		level := slog.LevelInfo
		if r.Bool("verbose") {
			level = slog.LevelDebug
		}
		r.file = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level})).With("program", r.name)
	}
	r.Log = r.file
	// With a log, -v off a terminal only makes the log fuller, so that cron sends no mail.
	level := slog.LevelInfo
	switch {
	case r.Bool("verbose") && (path == "" || r.Terminal):
	case r.Bool("worker"): // it never ends, so it has no other way to say what is wrong
		level = slog.LevelWarn
	default:
		return nil
	}
	r.Log = slog.New(slog.NewMultiHandler(r.file.Handler(), slog.NewTextHandler(stderrOf{r}, &slog.HandlerOptions{Level: level})))
	return nil
}

// logFile opens its file for each line, so that processes can share and rotate it.
type logFile struct{ path string }

func (l *logFile) Write(line []byte) (int, error) {
	if info, err := os.Lstat(l.path); err == nil && info.Mode().IsRegular() && info.Size() > maxLogSize {
		_ = os.Rename(l.path, l.path+".1")
	} else if err != nil {
		_ = os.MkdirAll(filepath.Dir(l.path), 0o750)
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return 0, err
	}
	_, err = f.WriteString(withoutPasswords(string(line)))
	return len(line), errors.Join(err, f.Close())
}

// stderrOf follows changes to Run.Stderr.
type stderrOf struct{ run *Run }

func (s stderrOf) Write(line []byte) (int, error) {
	_, err := io.WriteString(s.run.Stderr, withoutPasswords(string(line)))
	return len(line), err
}

var password = regexp.MustCompile(`(//[^/:\s]*:)[^/\s]*@`)

// withoutPasswords covers the messages that repeat what was typed, whatever it was taken for.
func withoutPasswords(message string) string { return password.ReplaceAllString(message, "$1***@") }

// oneLine words an error for the terminal or for cron's mail.
func oneLine(message string) string {
	return Printable(withoutPasswords(strings.ReplaceAll(message, "\n", "; ")))
}
