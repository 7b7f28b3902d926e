package main

import (
	"testing"

	"webindex/pkg/session"
)

func TestSessions(t *testing.T) { session.Run(t, nil) }
