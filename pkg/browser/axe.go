package browser

import (
	"os"

	"github.com/chromedp/chromedp"
)

const seriousViolations = `axe.run({resultTypes: ["violations"], preload: false}).then(report => report.violations
	.filter(rule => rule.impact == "serious" || rule.impact == "critical")
	.flatMap(rule => rule.nodes.map(node => rule.id + ": " + node.html + ": " + node.failureSummary)))`

// CheckAccess fails the test for each serious or critical fault that axe-core
// finds in the page as it stands. The tab must allow scripts. $AXE_CORE is the
// path of axe.min.js; without it, the check is skipped with a message.
func (tab *Tab) CheckAccess() {
	tab.t.Helper()
	path := os.Getenv("AXE_CORE")
	if path == "" {
		tab.t.Log("accessibility is not checked: set AXE_CORE to the path of axe-core's axe.min.js")
		return
	}
	script, err := os.ReadFile(path)
	if err != nil {
		tab.t.Fatalf("AXE_CORE: %v", err)
	}
	if !Eval[bool](tab, "'axe' in window") {
		Eval[chromedp.Void](tab, string(script))
	}
	for _, violation := range Eval[[]string](tab, seriousViolations) {
		tab.t.Errorf("%s: axe-core: %s", Eval[string](tab, "location.href"), violation)
	}
}
