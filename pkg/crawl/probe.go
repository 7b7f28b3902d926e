package crawl

import (
	"context"
	"crypto/rand"
	"strings"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// probeEndings differ because servers often hand files, folders and bare names to different programs.
var probeEndings = [...]string{".html", "/", ""}

// probe asks for a few URLs that cannot exist, so that the catalog learns how a site that never says 404 says "not found".
func (j *Job) probe(ctx context.Context) error {
	if !j.job.Probe || j.state.Real404 || j.state.Read == 0 {
		return nil
	}
	for _, ending := range probeEndings {
		u, where, _ := j.placer.Place(j.starts()[0].Folder() + site.URL("webindex-probe-"+strings.ToLower(rand.Text()[:12])+ending))
		if where != site.Inside {
			continue
		}
		a, err := j.get(ctx, entry{url: u})
		if err != nil {
			return err
		}
		outcome := a.Record.Outcome
		if a.Record.Flags |= page.Probe; outcome != page.Failed && outcome != page.Disallowed {
			j.mu.Lock()
			err = j.write(&a.Capture)
			j.mu.Unlock()
		}
		if a.release(); err != nil || outcome != page.Fetched && !a.moved() {
			return err
		}
	}
	return nil
}
