// Package spelling answers: which known name did the operator mean?
package spelling

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Suggest ends an error about an unknown name: it offers the nearest known one, else lists them all.
func Suggest(typed string, known []string) string {
	best, least := "", len(typed)/3+2
	for _, name := range known {
		if distance := smetrics.WagnerFischer(strings.ToLower(typed), name, 1, 1, 1); distance < least {
			best, least = name, distance
		}
	}
	if best == "" {
		return "choose from " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}
