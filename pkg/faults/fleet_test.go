package faults

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"webindex/pkg/session"
)

func TestAWorkersHomeLeavesTheFleetsFilesAlone(t *testing.T) {
	t.Parallel()
	cluster, err := session.StartCluster(t.TempDir(), 1, "")
	must(t, err)
	defer cluster.Close()
	site, owner, worker := serve(t, generate(5, 20)), install(t), install(t)
	for _, in := range []*installation{owner, worker} {
		in.do("hostmanage list")
		must(t, os.WriteFile(in.path("etc/webindex.toml"), fmt.Appendf(nil, "[spool]\nurl = %q\n", cluster.URL), 0o600))
	}
	refused := func(lines ...string) {
		for _, line := range lines {
			if run := worker.try(line); run.status != 1 || !strings.Contains(run.stderr.String(), "belongs to another home") {
				t.Error(run)
			}
		}
	}
	owner.do(site.add(), "retrieve --queue")
	refused("retrieve", "retrieve --queue")
	owner.do("retrieve", "parse")
	refused("update", "update rebuild")
	if owner.do("update"); !strings.Contains(owner.do("update dump"), steadyWord) {
		t.Error("the site's pages are lost")
	}
}
