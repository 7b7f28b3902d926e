package measure

import (
	"fmt"
	"math"
	"strconv"
)

// Unit prints a figure.
type Unit func(float64) string

// The sizes of the targets. A megabyte is a million bytes.
const (
	MB = 1e6
	GB = 1e9
)

// Seconds prints a time.
func Seconds(s float64) string { return scaled(s*1e6, "µs", "ms", "s") }

// Bytes prints a size.
func Bytes(n float64) string { return scaled(n, "B", "KB", "MB", "GB") }

// Times prints a ratio.
func Times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

// Percent prints a share.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", share*100) }

// Score prints a measure of relevance.
func Score(score float64) string { return fmt.Sprintf("%.3f", score) }

// Number prints a count, with its thousands set apart.
func Number(n float64) string {
	digits := strconv.Itoa(int(math.Round(n)))
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count is Number for an integer.
func Count(n int) string { return Number(float64(n)) }

// scaled prints three digits in the largest unit that fits; each is a thousand times the last.
func scaled(n float64, units ...string) string {
	for n >= 999.5 && len(units) > 1 {
		n, units = n/1000, units[1:]
	}
	if n >= 999.5 {
		return Number(n) + " " + units[0]
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}

// Target is what a figure should reach. The zero Target asks for nothing.
type Target struct {
	describe func(Unit) string
	met      func(ours, theirs float64) bool
	relative bool
}

// AtMost bounds a figure from above.
func AtMost(limit float64) Target {
	return Target{func(unit Unit) string { return "≤ " + unit(limit) }, func(ours, _ float64) bool { return ours <= limit }, false}
}

// AtLeast bounds a figure from below.
func AtLeast(limit float64) Target {
	return Target{func(unit Unit) string { return "≥ " + unit(limit) }, func(ours, _ float64) bool { return ours >= limit }, false}
}

// Better wants the peer's cost to be at least this many times ours.
func Better(times float64) Target {
	return Target{func(Unit) string { return fmt.Sprintf("≥ %gx", times) }, func(ours, theirs float64) bool { return theirs >= times*ours }, true}
}
