package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

type errorRecorder struct {
	testing.TB
	errors []string
}

func (r *errorRecorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

// The checks that other tests rely on must be able to fail.
func TestHarnessSeesFaults(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "style-src 'none'")
		fmt.Fprint(w, `<!doctype html><html lang=en><title>t</title><style>p{}</style><p>plain</p><input>
			<script>document.querySelector("p").textContent = "scripted"</script>`)
	}))
	defer server.Close()
	chromium := Start(t)
	chromium.Open(t, Device{NoScripts: true}, server.URL).WaitText("p", "plain")

	recorder := &errorRecorder{TB: t}
	tab := chromium.Open(recorder, Device{}, strings.Replace(server.URL, "127.0.0.1", "site.test", 1))
	tab.WaitText("p", "scripted")
	tab.Type("input", "abc")
	tab.WaitFor("document.querySelector('input').value == 'abc'")
	if len(tab.Faults()) == 0 {
		t.Error("the refused style went unnoticed")
	}
	// Chromium by itself takes any name under .localhost for loopback, so only the rules can stop this request.
	unlisted := strings.Replace(server.URL, "127.0.0.1", "unlisted.localhost", 1)
	if Eval[bool](tab, fmt.Sprintf("fetch(%q, {mode: 'no-cors'}).then(() => true, () => false)", unlisted)) {
		t.Error("a host that the rules do not list was reached")
	}
	tab.CheckAccess()
	if os.Getenv("AXE_CORE") != "" && !strings.Contains(strings.Join(recorder.errors, "\n"), "label: <input>") {
		t.Errorf("the input without a label went unnoticed: %q", recorder.errors)
	}
}
