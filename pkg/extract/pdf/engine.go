// Package pdf reads the text of PDF files.
package pdf

import (
	"context"
	"errors"

	"webindex/pkg/extract"
)

// Engine reads PDFs. It is safe for concurrent use.
type Engine struct{ cache string }

// New makes an engine that starts at its first Read and keeps its compiled form in the folder cache.
func New(cache string) *Engine { return &Engine{cache} }

// Read is an extract.PDFReader.
func (e *Engine) Read(context.Context, []byte) (extract.Printed, error) {
	return extract.Printed{}, errors.New("PDF is not read yet")
}

// Close frees the engine.
func (e *Engine) Close() error { return nil }
