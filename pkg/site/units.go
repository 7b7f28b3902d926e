package site

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time that settings write as 500ms, 1s, 24h or 7d.
type Duration time.Duration

const day = 24 * time.Hour

// Std is the duration as package time has it.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	if d.Std() > day && d.Std()%day == 0 {
		return fmt.Sprintf("%dd", d.Std()/day)
	}
	text := d.Std().String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration; only 0 may go without a unit.
func (d *Duration) UnmarshalText(typed []byte) error {
	text := strings.ToLower(strings.Join(strings.Fields(string(typed)), ""))
	scale := time.Duration(1)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		text, scale = days+"h", 24
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 || parsed > 100*365*day/scale {
		return fmt.Errorf("%q is not a length of time; write it with a unit, like 500ms, 1s, 24h or 7d", typed)
	}
	*d = Duration(parsed * scale)
	return nil
}

// Size is a number of bytes that settings write as 500KB or 32MB, in powers of 1,024.
type Size int64

var sizeUnits = []struct {
	name  string
	bytes Size
}{{"GB", 1 << 30}, {"MB", 1 << 20}, {"KB", 1 << 10}, {"B", 1}}

func (s Size) String() string {
	for _, unit := range sizeUnits {
		if s >= unit.bytes && s%unit.bytes == 0 {
			return fmt.Sprintf("%d%s", s/unit.bytes, unit.name)
		}
	}
	return "0"
}

// MarshalText writes the size as String does.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a size; a bare number counts bytes.
func (s *Size) UnmarshalText(typed []byte) error {
	text := strings.Replace(strings.ToUpper(strings.TrimSpace(string(typed))), "IB", "B", 1)
	scale := Size(1)
	for _, unit := range sizeUnits {
		if number, ok := strings.CutSuffix(strings.TrimSuffix(text, "B")+"B", unit.name); ok {
			text, scale = number, unit.bytes
			break
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || number < 0 || number*float64(scale) > 1<<50 {
		return fmt.Errorf("%q is not a size; write it like 500KB or 32MB", typed)
	}
	*s = Size(number * float64(scale))
	return nil
}
