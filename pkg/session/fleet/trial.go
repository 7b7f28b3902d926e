package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"webindex/pkg/session"
)

// Trial crawls sites with one machine, then with three workers, of which one
// is killed on the way, as is a broker node.
type Trial struct {
	Programs, Dir string
	// Sites are served two to an address, so that workers have to share servers.
	Sites []http.Handler
	// Settings are further lines of the table [site].
	Settings                  string
	Latency, Delay, LeaseTime time.Duration
}

// Verdict is what a Trial showed.
type Verdict struct {
	Pages    int // in the one machine's catalog
	Differ   int // lines of one catalog's dump that the other lacks
	Repeated int // requests beyond the one machine's
	session.Conduct
}

// Run holds the trial.
func (t Trial) Run(ctx context.Context) (v Verdict, err error) {
	witness := session.NewWitness(t.Latency, t.Delay)
	var urls []string
	for i, handler := range t.Sites {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.9.%d:0", 1+i/2))
		if err != nil {
			return v, err
		}
		server := witness.Server(handler)
		defer server.Close()
		go func() { _ = server.Serve(listener) }()
		urls = append(urls, "http://"+listener.Addr().String()+"/")
	}
	settings := fmt.Sprintf("[site]\ndelay = %q\n%s\n", t.Delay, t.Settings)
	alone, err := NewMachine(t.Programs, filepath.Join(t.Dir, "alone"), settings)
	if err == nil {
		err = alone.Add(ctx, urls)
	}
	if err == nil {
		_, err = alone.Run(ctx, "arcontrol")
	}
	if err != nil {
		return v, err
	}
	needed := witness.Conduct().Requests

	f, err := Start(ctx, t.Programs, t.Dir, settings+fmt.Sprintf("[spool]\nlease-time = %q\n", t.LeaseTime), 3)
	if err != nil {
		return v, err
	}
	defer f.Close()
	if err := f.Add(ctx, urls); err != nil {
		return v, err
	}
	reach := func(share float64) error {
		return Until(ctx, func() (bool, error) { return witness.Conduct().Requests-needed >= int(share*float64(needed)), nil })
	}
	if err := f.Crawl(ctx, func() error {
		err := errors.Join(reach(0.2), f.KillBusyWorker(ctx), reach(0.5))
		f.Cluster.Kill(0)
		return err
	}); err != nil {
		return v, err
	}

	want, aloneErr := alone.Catalog(ctx)
	got, fleetErr := f.Catalog(ctx)
	v = Verdict{Pages: len(want), Differ: missing(want, got) + missing(got, want), Conduct: witness.Conduct()}
	v.Repeated = v.Requests - 2*needed
	return v, errors.Join(aloneErr, fleetErr)
}

func missing(lines, from []string) (n int) {
	for _, line := range lines {
		if _, found := slices.BinarySearch(from, line); !found {
			n++
		}
	}
	return n
}
