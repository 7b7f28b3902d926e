// Package browser answers: how does a test see a page as a visitor does? It
// drives headless Chromium, which can reach loopback and nothing else. Every
// host name that ends in .test leads to 127.0.0.1, which gives tests many origins.
package browser

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each step, so that a broken page fails its test and a busy machine does not.
const patience = 60 * time.Second

// The rules apply to addresses as they do to names.
const loopbackOnly = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.?.*"

// Browser is a running Chromium. Its tabs share cookies.
type Browser struct{ ctx context.Context }

// Start runs Chromium until the test ends, or skips the test where there is none.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", loopbackOnly),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root, Chromium does not start with its sandbox
		chromedp.WSURLReadTimeout(patience),
	})
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		stop()
		release()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &Browser{ctx}
}

func find(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no chromium on the PATH; install it to run the browser tests")
	return ""
}
