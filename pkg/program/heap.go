package program

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// KeepHeapNear paces the garbage collector: seldom while the live heap is far
// below goal bytes, and often once it nears or passes that. Unlike a memory
// limit it never makes a large job thrash. GOGC and GOMEMLIMIT override it.
func KeepHeapNear(goal uint64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(goal)
	}
}

// pace sets the growth allowed until the next collection, and runs again after that.
func pace(goal uint64) {
	const least, most = 20, 400 // percent
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(min(max(int(100*goal/max(sample[0].Value.Uint64(), 1))-100, least), most))
	runtime.AddCleanup(new([32]byte), pace, goal)
}
