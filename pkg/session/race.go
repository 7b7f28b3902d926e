//go:build race

package session

// Racing is whether the race detector is on.
const Racing = true
