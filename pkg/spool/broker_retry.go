package spool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// firstTimeout is the time that an operation gets at first. It doubles whenever
// it runs out, so that a large file passes a slow link in the end.
const firstTimeout = 3 * time.Second

// retry repeats an operation, which must be safe to repeat, while the broker is out of reach.
func (b *Broker) retry(ctx context.Context, operation func(context.Context) error) error {
	started, timeout := time.Now(), firstTimeout
	for pause := firstPause; ; pause = min(backOff(ctx, pause), time.Second) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := operation(attempt)
		if attempt.Err() != nil {
			timeout *= 2
		}
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !isPassing(err):
			return err
		case time.Since(started) > patience || b.conn.IsClosed():
			return fmt.Errorf("%w at %s (%s); nothing is lost, so run this again once it is back", ErrUnreachable, b.servers, err.Error())
		}
	}
}

// briefly gives one short try to an operation that may as well fail.
func briefly(ctx context.Context, operation func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, firstTimeout)
	defer cancel()
	return operation(ctx)
}

var errPassing = errors.New("the broker's answer was incomplete")

func isPassing(err error) bool {
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return false
	}
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		const streamOffline, noPeers = 10118, 10005
		return api.Code == http.StatusServiceUnavailable || api.ErrorCode == streamOffline || api.ErrorCode == noPeers
	}
	if api, ok := errors.AsType[*nats.APIError](err); ok {
		return api.Code >= http.StatusInternalServerError
	}
	for _, passing := range []error{
		errPassing, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrReconnectBufExceeded, nats.ErrDisconnected,
		nats.ErrConnectionReconnecting, nats.ErrConnectionClosed, jetstream.ErrNoStreamResponse, jetstream.ErrTooManyStalledMsgs,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return isNetworkFault(err)
}

func isNetworkFault(err error) bool {
	_, ok := errors.AsType[*net.OpError](err)
	return ok || errors.Is(err, io.EOF)
}
