// Package meter answers: what does a person at a terminal see while a crawl runs?
package meter

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"webindex/pkg/spool"
)

// Meter keeps a few lines of progress at the foot of a terminal.
type Meter struct {
	out    *os.File
	source func() []spool.Progress
	stop   chan struct{}
	done   sync.WaitGroup

	mu      sync.Mutex
	lines   []string // as they stand on the terminal
	partial []byte
	advised bool
}

// Start redraws what source gives, five times a second, until Stop.
func Start(out *os.File, source func() []spool.Progress) *Meter {
	m := &Meter{out: out, source: source, stop: make(chan struct{})}
	m.done.Go(func() {
		ticker := time.NewTicker(200 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-m.stop:
				return
			case now := <-ticker.C:
				m.tick(now)
			}
		}
	})
	return m
}

func (m *Meter) tick(now time.Time) {
	all := m.source()
	m.mu.Lock()
	defer m.mu.Unlock()
	above := ""
	if !m.advised {
		above = advice(all, now)
		m.advised = above != ""
	}
	m.draw(above, describe(all, now))
}

// draw replaces the meter's lines, and first prints text that stays above them.
func (m *Meter) draw(above string, lines []string) {
	width, _, err := term.GetSize(int(m.out.Fd()))
	if err != nil || width < 20 {
		width = 80
	}
	var b bytes.Buffer
	if len(m.lines) > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", len(m.lines))
	}
	b.WriteString(above)
	for _, line := range lines {
		// The lines are ASCII, and one that wrapped would not be erased.
		if len(line) >= width {
			line = line[:width-4] + "..."
		}
		b.WriteString(line + "\n")
	}
	m.lines = lines
	_, _ = m.out.Write(b.Bytes())
}

// Write prints whole lines above the meter. Set it as program.Run's Stderr while the meter runs.
func (m *Meter) Write(text []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.partial = append(m.partial, text...)
	if end := bytes.LastIndexByte(m.partial, '\n') + 1; end > 0 {
		m.draw(string(m.partial[:end]), m.lines)
		m.partial = m.partial[end:]
	}
	return len(text), nil
}

// Stop erases the meter; Write still works afterwards.
func (m *Meter) Stop() {
	close(m.stop)
	m.done.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.draw("", nil)
}
