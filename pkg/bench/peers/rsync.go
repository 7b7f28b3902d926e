package peers

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"webindex/pkg/bench/measure"
)

var rsyncTotals = regexp.MustCompile(`(?m)^Total bytes (?:sent|received): (\d+)$`)

// Synchronize makes one folder like another, and gives the bytes that pass both
// ways. It sends differences as it would over a network, but pays for no encryption.
func Synchronize(ctx context.Context, from, to string) (sample measure.Sample, err error) {
	output, err := measure.Program("rsync", "-az", "--no-whole-file", "--stats", "--no-human-readable", from+"/", to+"/").Output(ctx)
	totals := rsyncTotals.FindAllStringSubmatch(output, -1)
	if err == nil && len(totals) != 2 {
		err = fmt.Errorf("rsync does not report its bytes: %s", output)
	}
	for _, total := range totals {
		bytes, _ := strconv.ParseFloat(total[1], 64)
		sample.Value += bytes
	}
	return sample, err
}
