package program

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"
)

// FollowFlag is --follow, for a stage that can run beside the one before it.
func FollowFlag() cli.Flag {
	return &cli.BoolFlag{Name: "follow", Usage: "keep taking files as they arrive, until standard input closes"}
}

// Follow calls pass again and again, pausing when it found no work, until
// standard input closes; then once more, with last set, to drain the spool.
func Follow(ctx context.Context, pass func(last bool) (worked bool, err error)) error {
	closed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(closed)
	}()
	const shortest, longest = 4 * time.Millisecond, 250 * time.Millisecond
	for idle := time.Duration(0); ; {
		select {
		case <-closed:
			_, err := pass(true)
			return err
		default:
		}
		worked, err := pass(false)
		if err != nil {
			return err
		}
		if worked {
			idle = 0
			continue
		}
		pause := min(max(idle/8, shortest), longest)
		idle += pause
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-closed:
		case <-time.After(pause):
		}
	}
}
