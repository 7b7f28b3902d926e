package program

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/spool"
)

// WorkerFlag is --worker, for a stage that can run on any machine.
func WorkerFlag() cli.Flag {
	return &cli.BoolFlag{Name: "worker", Usage: "take work from the spool until stopped, keeping no state"}
}

// OpenSpool opens the home's spool; a worker waits for a broker that is down.
func (r *Run) OpenSpool() (spool.Spool, error) {
	if r.Bool("worker") {
		return spool.Await(r.Context.Context, r.Home, r.Log)
	}
	return spool.Open(r.Context.Context, r.Home)
}
