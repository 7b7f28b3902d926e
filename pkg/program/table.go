package program

import (
	"bufio"
	"os"
	"strings"
	"unicode/utf8"
)

// maxColumn is the widest that a column grows; a longer cell shifts only its own row.
const maxColumn = 72

// PrintTable prints rows in aligned columns.
func PrintTable(rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			if width := utf8.RuneCountInString(cell); width <= maxColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	out := bufio.NewWriter(os.Stdout)
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(Printable(cell) + strings.Repeat(" ", 2+max(0, widths[i]-utf8.RuneCountInString(cell))))
		}
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports the writer's error
	}
	return out.Flush()
}
