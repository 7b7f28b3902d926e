package fetch

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

const (
	answerLife  = 5 * time.Minute
	failureLife = 10 * time.Second
	lookupTime  = 30 * time.Second
	// maxLookups is how many DNS questions are open at a time.
	maxLookups = 32
)

// names finds hosts' addresses, and remembers them for a while.
type names struct {
	settings *home.Crawl
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	asking   chan struct{}

	mu      sync.Mutex
	answers map[string]*answer
	swept   time.Time
}

type answer struct {
	ready   chan struct{}
	addrs   []netip.Addr // the one to use comes first; replaced, never changed
	err     error
	expires time.Time // zero until ready
}

func (a *answer) expired() bool { return !a.expires.IsZero() && time.Until(a.expires) < 0 }

func newNames(settings *home.Crawl) *names {
	return &names{settings: settings, lookup: net.DefaultResolver.LookupNetIP, asking: make(chan struct{}, maxLookups), answers: map[string]*answer{}}
}

func (n *names) resolve(ctx context.Context, u site.URL) ([]netip.Addr, error) {
	if addr, ok := u.Addr(); ok {
		return []netip.Addr{addr.Unmap()}, nil
	}
	name := u.Hostname()
	if addr, ok := n.settings.Pinned(name); ok {
		return []netip.Addr{addr}, nil
	}
	n.mu.Lock()
	a := n.answers[name]
	if a == nil || a.expired() {
		if time.Since(n.swept) > answerLife {
			maps.DeleteFunc(n.answers, func(_ string, a *answer) bool { return a.expired() })
			n.swept = time.Now()
		}
		a = &answer{ready: make(chan struct{})}
		n.answers[name] = a
		go n.ask(name, a)
	}
	n.mu.Unlock()
	select {
	case <-a.ready:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return a.addrs, a.err
}

// ask outlives the caller's context, since others wait for the same answer.
func (n *names) ask(name string, a *answer) {
	n.asking <- struct{}{}
	ctx, cancel := context.WithTimeout(context.Background(), lookupTime)
	addrs, err := n.lookup(ctx, "ip", name)
	cancel()
	<-n.asking
	life := answerLife
	if err != nil {
		life, err = failureLife, asLocal(err)
	}
	// In a fixed order, all of a host's sites and all processes choose the same address, and so take turns.
	for i, addr := range addrs {
		addrs[i] = addr.Unmap()
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	n.mu.Lock()
	a.addrs, a.err, a.expires = addrs, err, time.Now().Add(life)
	n.mu.Unlock()
	close(a.ready)
}

// passOver puts an address that could not be reached last, and one of the other
// family first. It reports whether there is another to try.
func (n *names) passOver(name string, failed netip.Addr) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	a := n.answers[name]
	if a == nil || len(a.addrs) < 2 {
		return false
	}
	if a.addrs[0] == failed {
		next := slices.Concat(a.addrs[1:], a.addrs[:1])
		other := max(0, slices.IndexFunc(next, func(addr netip.Addr) bool { return addr.Is4() != failed.Is4() }))
		a.addrs = slices.Concat(next[other:other+1], next[:other], next[other+1:])
	}
	return true
}
