package main

import (
	"bufio"
	"strings"
	"testing"

	"webindex/pkg/web"
)

func TestOnATerminalHitsAreWrappedAndOnlyOurEscapesAct(t *testing.T) {
	var out strings.Builder
	p := &printer{out: bufio.NewWriter(&out), colour: true, width: 20}
	err := p.print(&web.Result{Total: 1, Hits: []web.Hit{{Link: "https://a.test/", Highlights: web.Highlights{
		Title:   []web.Piece{{Text: "\x1b[2J\u009bT"}},
		Excerpt: []web.Piece{{Text: "keep two spare "}, {Text: "bulbs", Match: true}, {Text: " 灯台の予備の電球を二つ"}},
	}}}})
	want := "<2m1. <0m<1m\ufffd[2J\ufffdT<0m\n<36m   https://a.test/<0m\n   keep two spare \n<1;33m   bulbs<0m 灯台の予備\n   の電球を二つ\n\n<2m1 result<0m\n"
	if got := strings.ReplaceAll(out.String(), "\x1b[", "<"); err != nil || got != want {
		t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
}
