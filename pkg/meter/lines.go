package meter

import (
	"fmt"
	"time"

	"webindex/pkg/program"
	"webindex/pkg/spool"
)

// shownSites is how many running crawls get lines of their own.
const shownSites = 5

// longCrawl is the time left at which the meter says how to speed a crawl up.
const longCrawl = time.Minute

func describe(all []spool.Progress, now time.Time) []string {
	var lines []string
	var sites, running, pages, queued, merged int
	var rate float64
	for _, p := range all {
		if p.Stage == spool.Updating {
			merged += p.Pages
		}
		if p.Stage != spool.Retrieving {
			continue
		}
		sites, pages = sites+1, pages+p.Pages
		if !p.Running(now) {
			continue
		}
		running, queued, rate = running+1, queued+p.Queued, rate+p.Rate()
		if running > shownSites {
			continue
		}
		line := fmt.Sprintf("%s  %s, %d queued, %.1f/s", p.Root, program.Count(p.Pages, "page"), p.Queued, p.Rate())
		if p.Errors > 0 {
			line += ", " + program.Count(p.Errors, "error")
		}
		if left := p.Left(); left >= time.Second {
			line += ", " + Roughly(left) + " left"
		}
		lines = append(lines, program.Printable(line), program.Printable("  last: "+string(p.LastPage)))
	}
	switch {
	case sites == 0:
	case running == 0:
		lines = append(lines, fmt.Sprintf("%s fetched; finishing", program.Count(pages, "page")))
	case sites > 1:
		lines = append(lines, fmt.Sprintf("%d of %d sites done; %s, %d queued, %.0f/s", sites-running, sites, program.Count(pages, "page"), queued, rate))
	}
	if merged > 0 {
		lines = append(lines, program.Count(merged, "page")+" merged into the catalog")
	}
	return lines
}

// advice says how long the delay makes a crawl, and how to lift it; or nothing, if no crawl is long.
func advice(all []spool.Progress, now time.Time) string {
	for _, p := range all {
		if wait := time.Duration(p.Queued) * p.Delay.Std(); p.Running(now) && wait >= longCrawl {
			return fmt.Sprintf("At one request every %s, the %d pages found so far take %s.\n"+
				"If the site is your own, press Ctrl-C, lift the delay and run this again; the crawl resumes:\n  hostmanage set %s --delay 0\n",
				p.Delay, p.Queued, Roughly(wait), program.Printable(string(p.Root)))
		}
	}
	return ""
}

// Roughly writes a length of time in its largest fitting unit.
func Roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}
