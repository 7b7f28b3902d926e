package main

import (
	"fmt"
	"log"

	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
)

// work is done once by one side, which checks that it was done.
type work = func() (measure.Sample, error)

// rival is a peer's way of doing a piece of work.
type rival struct {
	needs  []*peers.Peer
	name   string
	target measure.Target
	run    work
}

func against(peer *peers.Peer, target measure.Target, run work) rival {
	return rival{[]*peers.Peer{peer}, peer.Name, target, run}
}

// add reports a line under the row that is running.
func (b *bench) add(line measure.Line) { b.report.Add(b.row, line) }

// figure reports something that was measured once, of webindex alone.
func (b *bench) figure(what string, unit measure.Unit, value float64, target measure.Target) {
	b.add(measure.Line{Work: what, Unit: unit, Ours: measure.Single("webindex", measure.Sample{Value: value}), Target: target})
}

// compare alternates webindex with those rivals that are at hand, and reports
// a line for each. Where none is, the line has webindex alone and its own target.
func (b *bench) compare(line measure.Line, ours work, rivals ...rival) error {
	sides, targets := []measure.Side{{Name: "webindex", Run: ours}}, []measure.Target{line.Target}
	for _, rival := range rivals {
		ready := true
		for _, peer := range rival.needs {
			ready = b.has(peer) && ready
		}
		if ready {
			sides, targets = append(sides, measure.Side{Name: rival.name, Run: rival.run}), append(targets, rival.target)
		}
	}
	for i, side := range sides {
		sides[i].Run = func() (measure.Sample, error) {
			sample, err := side.Run()
			if err == nil {
				log.Printf("  %s: %s: %s", line.Work, side.Name, line.Unit(sample.Value))
			}
			return sample, err
		}
	}
	series, err := measure.Alternate(b.runs, sides...)
	if err != nil {
		return err
	}
	line.Ours = series[0]
	for i := min(1, len(series)-1); i < len(series); i++ {
		if line.Target = targets[i]; i > 0 {
			line.Peer = series[i]
		}
		b.add(line)
	}
	return nil
}

// timed is the line for a piece of work that is measured in seconds.
func timed(what string) measure.Line { return measure.Line{Work: what, Unit: measure.Seconds} }

// timedWithin is timed with a limit in seconds.
func timedWithin(what string, limit float64) measure.Line {
	return measure.Line{Work: what, Unit: measure.Seconds, Target: measure.AtMost(limit)}
}

// atLeast fails a sample that counts fewer than want.
func atLeast(want int, what string, run work) work {
	return func() (measure.Sample, error) {
		sample, err := run()
		if err == nil && sample.Count < want {
			err = fmt.Errorf("only %d %s, of at least %d", sample.Count, what, want)
		}
		return sample, err
	}
}
