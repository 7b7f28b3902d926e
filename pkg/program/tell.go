package program

import "fmt"

// Tell prints and logs a change that the operator asked for, on a terminal or not.
func (r *Run) Tell(format string, args ...any) {
	r.file.Info(fmt.Sprintf(format, args...))
	r.Printf(format, args...)
}
