package fleet

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"webindex/pkg/session"
)

const sitePages = 120

// tree is a site whose page n links to pages 2n+1 and 2n+2.
func tree(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi("0" + strings.TrimPrefix(r.URL.Path, "/"))
	if err != nil || n >= sitePages {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, "<html><title>Page %d</title><p>Leaf %d of %s. <a href=/%d>left</a> <a href=/%d>right</a>", n, n, r.Host, 2*n+1, 2*n+2)
}

func TestFleetSurvivesAWorkerAndANode(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	trial := Trial{Programs: session.Programs(t), Dir: t.TempDir(), Latency: 20 * time.Millisecond, Delay: 5 * time.Millisecond, LeaseTime: 4 * time.Second}
	for range 5 {
		trial.Sites = append(trial.Sites, http.HandlerFunc(tree))
	}
	v, err := trial.Run(ctx)
	if err != nil || v.Pages != 5*sitePages || v.Differ > 0 || v.ShortGaps > 0 || v.SecondConnections > 0 {
		t.Errorf("%+v, %v", v, err)
	}
}
