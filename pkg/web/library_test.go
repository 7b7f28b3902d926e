package web

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/query"
	"webindex/pkg/site"
)

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	h, err := home.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h.Settings.Search.MaxWaiting, h.Settings.Search.Timeout = 2, site.Duration(time.Hour)
	library := OpenLibrary(h)
	defer library.Close()
	search := func(ctx context.Context) error {
		_, err := library.Search(ctx, query.Request{Text: "word"})
		return err
	}

	// While the lock is held, every request stays at its desk or in the queue.
	library.mu.Lock()
	admitted := cap(library.desks) + 2
	outcomes := make(chan error)
	for range admitted {
		go func() { outcomes <- search(t.Context()) }()
	}
	for library.present.Load() < int64(admitted) {
		runtime.Gosched()
	}
	if err := search(t.Context()); !errors.Is(err, errBusy) {
		t.Errorf("one request too many got %v", err)
	}
	library.mu.Unlock()
	for range admitted {
		if err := <-outcomes; !errors.Is(err, catalog.ErrEmpty) {
			t.Errorf("an admitted request got %v", err)
		}
	}
}
