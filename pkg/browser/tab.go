package browser

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Device is how a visitor's browser is set up. The zero value is a desktop with light colours and scripts.
type Device struct {
	Phone     bool
	Dark      bool
	NoScripts bool // the page's own scripts do not run; the test's expressions still do
}

// Tab is one page. A step that fails ends the test. Selectors are CSS.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	faults []string
}

// Open loads a URL in a new tab, which closes when the test ends.
func (b *Browser) Open(t testing.TB, device Device, url string) *Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	tab := &Tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				tab.mu.Lock()
				tab.faults = append(tab.faults, message.Text)
				tab.mu.Unlock()
			}
		}
	}()
	tab.Emulate(device)
	tab.Visit(url)
	return tab
}

// Emulate changes the device under the page.
func (tab *Tab) Emulate(device Device) {
	tab.t.Helper()
	viewport := chromedp.EmulateViewport(1280, 800)
	if device.Phone {
		viewport = chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	scheme := "light"
	if device.Dark {
		scheme = "dark"
	}
	tab.Do(viewport, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
		}}
		if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
			return err
		}
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: device.NoScripts})
		return err
	}))
}

func try[T any](tab *Tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	value, err := try(tab, action)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return value
}

// Do runs any of chromedp's steps.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	run(tab, "browser step", chromedp.Steps(steps...))
}

// Visit loads a URL.
func (tab *Tab) Visit(url string) {
	tab.t.Helper()
	run(tab, "loading "+url, chromedp.Navigate(url))
}

// Click waits for an element and clicks it. It does not wait for a page that this loads: WaitFor does.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.WaitFor(fmt.Sprintf("document.querySelector(%q)", selector))
	run(tab, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Type focuses an element and presses keys, which may be those of chromedp's package kb.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	tab.WaitFor(fmt.Sprintf("document.querySelector(%q)", selector))
	run(tab, "focusing "+selector, chromedp.Focus(chromedp.CSS(selector)))
	tab.Press(keys)
}

// Press presses keys wherever the focus is.
func (tab *Tab) Press(keys string, modifiers ...chromedp.Modifier) {
	tab.t.Helper()
	run(tab, fmt.Sprintf("pressing %q", keys), chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Eval gives the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return run(tab, fmt.Sprintf("evaluating %.200s", expression), chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Text gives the visible text of each element that matches.
func (tab *Tab) Text(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.innerText)", selector))
}

// WaitFor waits until a JavaScript expression is true in a loaded page, across any navigation.
func (tab *Tab) WaitFor(expression string) {
	tab.t.Helper()
	check := chromedp.Evaluate[bool]("document.readyState == 'complete' && Boolean(" + expression + ")")
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := try(tab, check)
		if holds {
			return
		}
		if time.Now().After(deadline) {
			shown := Eval[string](tab, "location.href + '\\n' + document.body.innerText")
			tab.t.Fatalf("never true: %s (last error: %v) in %s", expression, err, shown)
		}
	}
}

// WaitText waits until an element that matches shows the text.
func (tab *Tab) WaitText(selector, text string) {
	tab.t.Helper()
	tab.WaitFor(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.innerText.includes(%q))", selector, text))
}

// Faults lists the uncaught exceptions and the breaches of the content security policy so far.
func (tab *Tab) Faults() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.faults)
}

// Screenshot saves the whole page as a PNG file.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	if err := os.WriteFile(path, run(tab, "taking a screenshot", chromedp.FullScreenshot(100)), 0o600); err != nil {
		tab.t.Fatal(err)
	}
}
