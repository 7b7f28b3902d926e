package measure

import (
	"fmt"
	"math"
	"slices"
)

// Sample is one measurement.
type Sample struct {
	Value float64 // the figure itself: seconds, unless its line has another unit
	CPU   float64 // seconds
	Peak  float64 // bytes
	Count int     // pages or hits, which show that the work was done
}

// Plus is the cost of both pieces of work, one after the other.
func (s Sample) Plus(next Sample) Sample {
	return Sample{s.Value + next.Value, s.CPU + next.CPU, max(s.Peak, next.Peak), max(s.Count, next.Count)}
}

// Series is the samples of one side.
type Series struct {
	Name    string
	Samples []Sample
}

// Single is the series of one sample.
func Single(name string, sample Sample) Series { return Series{name, []Sample{sample}} }

func (s Series) column(of func(Sample) float64) []float64 {
	values := make([]float64, len(s.Samples))
	for i, sample := range s.Samples {
		values[i] = of(sample)
	}
	return values
}

// Values gives each sample's figure.
func (s Series) Values() []float64 { return s.column(func(s Sample) float64 { return s.Value }) }

// Summary has the median figure and CPU time, the highest peak and the lowest count.
func (s Series) Summary() Sample {
	return Sample{
		Value: median(s.Values()),
		CPU:   median(s.column(func(s Sample) float64 { return s.CPU })),
		Peak:  slices.Max(s.column(func(s Sample) float64 { return s.Peak })),
		Count: int(slices.Min(s.column(func(s Sample) float64 { return float64(s.Count) }))),
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Percentile gives the smallest value that at least p percent of the values do not exceed.
func Percentile(values []float64, p float64) float64 {
	return slices.Sorted(slices.Values(values))[max(int(math.Ceil(p*float64(len(values))/100))-1, 0)]
}

// Side is webindex or a peer, doing a piece of work once and checking that it was done.
type Side struct {
	Name string
	Run  func() (Sample, error)
}

// Alternate gives each side its turn in every run, and lets another one go first each time.
func Alternate(runs int, sides ...Side) ([]Series, error) {
	series := make([]Series, len(sides))
	for run := range runs {
		for turn := range sides {
			i := (run + turn) % len(sides)
			sample, err := sides[i].Run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", sides[i].Name, err)
			}
			series[i] = Series{sides[i].Name, append(series[i].Samples, sample)}
		}
	}
	return series, nil
}
