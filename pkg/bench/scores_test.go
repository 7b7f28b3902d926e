package main

import (
	"maps"
	"math"
	"slices"
	"testing"

	"webindex/pkg/page"
)

func TestReciprocalRanks(t *testing.T) {
	judged := [][]string{{"q", "a b"}, {"r", "a"}, {"s", "a"}, {"t", "a"}}
	tops := [][]string{{"x", "b", "a"}, {"a"}, nil, append(slices.Repeat([]string{"x"}, 10), "a")}
	got := reciprocalRanks(tops, judged)
	if !slices.Equal(got, []float64{0.5, 1, 0, 0}) || mean(half(got, 0)) != 0.25 || mean(half(got, 1)) != 0.5 {
		t.Errorf("got %v", got)
	}
}

func TestNDCG(t *testing.T) {
	// Gains at ranks 2 and 3, against gains at ranks 1 and 2.
	if got := ndcg([]string{"x", "a", "b"}, []string{"a", "b"}); math.Abs(got-0.6934) > 1e-4 {
		t.Errorf("got %f", got)
	}
}

func TestAccountWantsAReason(t *testing.T) {
	const root = "http://site.test/"
	states, lost := account(root, []string{"index.html", "a b.html", "mute.html", "later.html", "unknown.html"}, []listedPage{
		{root, page.StateIndexed, ""},
		{root + "index.html", page.StateDuplicate, "the same as /"},
		{root + "a%20b.html", page.StateEmpty, "has no text"},
		{root + "mute.html", page.StateSkipped, ""},
		{root + "later.html", page.StateQueued, "not yet fetched"},
	})
	if !maps.Equal(states, map[page.State]int{page.StateIndexed: 1, page.StateEmpty: 1}) ||
		!slices.Equal(lost, []string{root + "mute.html", root + "later.html", root + "unknown.html"}) {
		t.Errorf("got %v and %v", states, lost)
	}
}
