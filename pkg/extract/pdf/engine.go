// Package pdf reads the text of PDF files with PDFium, which runs as
// WebAssembly: with no access to files, and within limits of memory and time.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"webindex/pkg/extract"
)

// The limits on one file.
const (
	maxPageTime  = 10 * time.Second
	maxFileTime  = 2 * time.Minute
	maxMemory    = 192 << 20
	maxPages     = 20_000
	maxText      = 16 << 20
	maxBookmarks = 20_000
)

const usualMemory = 32 << 20

// maxAtOnce bounds the memory of all files together.
const maxAtOnce = 4

// Engine reads PDFs. It is safe for concurrent use.
type Engine struct {
	cache    string
	pageTime time.Duration
	start    sync.Once
	started  chan struct{} // closed once pool or err is set
	pool     pdfium.Pool
	err      error
}

// New makes an engine that starts at its first Read. Compiling it takes
// seconds, so the compiled form is kept in the folder cache, if that can be written.
func New(cache string) *Engine {
	return &Engine{cache: cache, pageTime: maxPageTime, started: make(chan struct{})}
}

// Close frees the engine, which no Read may then be using.
func (e *Engine) Close() error {
	select {
	case <-e.started:
		if e.err == nil {
			return e.pool.Close()
		}
	default:
	}
	return nil
}

func (e *Engine) open() {
	defer close(e.started)
	if e.pool, e.err = e.compile(); e.err != nil && e.cache != "" {
		// A damaged cache is made anew.
		_ = os.RemoveAll(filepath.Join(e.cache, cacheFolder))
		e.pool, e.err = e.compile()
	}
	if e.err != nil && e.cache != "" {
		e.cache = ""
		e.pool, e.err = e.compile()
	}
}

const cacheFolder = "pdfium"

func (e *Engine) compile() (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCloseOnContextDone(true).WithMemoryLimitPages(maxMemory / wasmPage)
	if e.cache != "" {
		cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(e.cache, cacheFolder))
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
		return new(memory)
	}))
	return webassembly.Init(webassembly.Config{
		Context:  ctx,
		MaxTotal: min(runtime.GOMAXPROCS(0), maxAtOnce), RuntimeConfig: config,
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
}

// memory is that of one instance. It grows in two steps, where wazero's own
// takes so many that their garbage comes to several times the limit.
type memory []byte

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(*m)) {
		room := maxMemory
		if size <= usualMemory {
			room = usualMemory
		}
		*m = append(make([]byte, 0, room), *m...)
	}
	*m = (*m)[:size]
	return *m
}

// Free leaves the memory to the collector, since a killed instance may still be running.
func (*memory) Free() {}

// Read is an extract.PDFReader. Each file gets a fresh instance of PDFium.
func (e *Engine) Read(ctx context.Context, body []byte) (extract.Printed, error) {
	if !bytes.Contains(body[:min(len(body), 1024)], []byte("%PDF")) {
		return extract.Printed{}, errDamaged
	}
	e.start.Do(func() { go e.open() })
	select {
	case <-ctx.Done():
		return extract.Printed{}, ctx.Err()
	case <-e.started:
	}
	if e.err != nil {
		return extract.Printed{}, fmt.Errorf("starting the PDF engine: %w", e.err)
	}
	instance, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return extract.Printed{}, fmt.Errorf("starting the PDF engine: %w", err)
	}

	limited, cancel := context.WithTimeout(ctx, maxFileTime)
	defer cancel()
	watchdog := time.AfterFunc(e.pageTime, cancel)
	defer watchdog.Stop()
	spare := context.AfterFunc(limited, func() { _ = instance.Kill() })
	d := document{Pdfium: instance, progress: func() { watchdog.Reset(e.pageTime) }}
	printed, err := d.read(body)
	if spare() {
		_ = instance.Close()
	}
	switch {
	case err == nil:
		return printed, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = extract.Unreadable(fmt.Sprintf("the PDF is too slow to read (the limits are %v a page and %v in all)", e.pageTime, maxFileTime))
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		err = extract.Unreadable("the PDF is encrypted")
	case errors.Is(err, pdfiumerrors.ErrFormat), errors.Is(err, pdfiumerrors.ErrPage):
		err = errDamaged
	default:
		err = extract.Unreadable(fmt.Sprintf("the PDF is damaged, or needs over %d MB of memory", maxMemory>>20))
	}
	return extract.Printed{}, err
}

const errDamaged = extract.Unreadable("the PDF is damaged")
