package program

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// SmallMachine is a goal that leaves room for the program's code within 256 MB.
const SmallMachine = 200 << 20

// KeepMemoryNear has the garbage collector run seldom while the runtime holds far
// less than goal bytes, and hand memory back once it nears that. Unlike a fixed
// limit it never makes a large job thrash. GOGC and GOMEMLIMIT override it.
func KeepMemoryNear(goal int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		pace(goal)
	}
}

// pace sets the limit until the next collection, and runs again after that.
func pace(goal int64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	live, overhead := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		overhead -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(limitFor(int64(live+overhead), goal))
	runtime.AddCleanup(new([32]byte), pace, goal)
}

// largeMachine leaves room for the program's code within 1 GB.
const largeMachine = 820 << 20

// limitFor gives a job that has outgrown the goal ever more room, up to largeMachine, and always an eighth more than it needs.
func limitFor(needed, goal int64) int64 {
	outgrown := max(needed-goal*7/8, 0)
	return max(min(goal+3*outgrown, largeMachine), needed+needed/8)
}
