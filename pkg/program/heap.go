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
	const headroom = 7 // one part in this many of the live heap, at the least
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	live, overhead := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		overhead -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(max(goal, int64(live+live/headroom+overhead)))
	runtime.AddCleanup(new([32]byte), pace, goal)
}
