package measure

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Line is one figure of webindex, and what it is held against.
type Line struct {
	Work   string
	Unit   Unit
	Ours   Series
	Peer   Series // without samples where no peer ran
	Target Target
}

// Table is a Markdown table.
type Table struct {
	header []string
	rows   [][]string
}

// Add appends a row; cells missing at its end are empty.
func (t *Table) Add(cells ...string) {
	t.rows = append(t.rows, append(cells, make([]string, len(t.header)-len(cells))...))
}

// print leaves out the columns that no row fills.
func (t *Table) print(w io.Writer) {
	var filled []int
	for column := range t.header {
		if slices.ContainsFunc(t.rows, func(row []string) bool { return row[column] != "" }) {
			filled = append(filled, column)
		}
	}
	if len(filled) == 0 {
		return
	}
	rule := slices.Repeat([]string{"---"}, len(t.header))
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	for _, row := range slices.Concat([][]string{t.header, rule}, t.rows) {
		for _, column := range filled {
			fmt.Fprintf(w, "| %s ", escape.Replace(row[column]))
		}
		fmt.Fprintln(w, "|")
	}
	fmt.Fprintln(w)
}

// Report is what one suite found: its figures, further tables, and notes.
type Report struct {
	tables []*Table
	notes  []string
}

// Table gives the report's table with this header, which it starts if need be.
func (r *Report) Table(header ...string) *Table {
	for _, table := range r.tables {
		if slices.Equal(table.header, header) {
			return table
		}
	}
	r.tables = append(r.tables, &Table{header: header})
	return r.tables[len(r.tables)-1]
}

// Notef adds a paragraph below the tables, once.
func (r *Report) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// Add puts a line in the table of figures, under the name of the row that measured it.
func (r *Report) Add(row string, line Line) {
	var ratio, target, met string
	ours, theirs := line.Ours.Summary().Value, 0.0
	compared := len(line.Peer.Samples) > 0
	if compared {
		theirs = line.Peer.Summary().Value
		ratio = Times(theirs / ours)
	}
	if line.Target.met != nil {
		target = line.Target.describe(line.Unit)
		switch {
		case line.Target.relative && !compared:
			met = "no peer"
		case line.Target.met(ours, theirs):
			met = "yes"
		default:
			met = "**no**"
		}
	}
	r.Table("row", "work", "webindex", "CPU", "peak", "count", "peer", "its figure", "its CPU", "its peak", "its count", "ratio", "target", "met").
		Add(slices.Concat([]string{row, line.Work}, cells(line.Ours, line.Unit), []string{line.Peer.Name}, cells(line.Peer, line.Unit), []string{ratio, target, met})...)
}

// cells gives a series' median with its range, its CPU time, its peak and its count.
func cells(s Series, unit Unit) []string {
	if len(s.Samples) == 0 {
		return make([]string, 4)
	}
	summary := s.Summary()
	figure := unit(summary.Value)
	if low, high := unit(slices.Min(s.Values())), unit(slices.Max(s.Values())); low != high {
		figure += fmt.Sprintf(" (%s to %s)", low, high)
	}
	known := func(value float64, unit Unit) string {
		if value == 0 {
			return ""
		}
		return unit(value)
	}
	return []string{figure, known(summary.CPU, Seconds), known(summary.Peak, Bytes), known(float64(summary.Count), Number)}
}

// Print writes the report as Markdown.
func (r *Report) Print(w io.Writer, title string) {
	fmt.Fprintf(w, "## %s\n\n", title)
	for _, table := range r.tables {
		table.print(w)
	}
	for _, note := range r.notes {
		fmt.Fprintf(w, "%s\n\n", note)
	}
}
