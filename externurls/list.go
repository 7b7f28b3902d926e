package main

import (
	"bufio"
	"fmt"
	"os"
	"time"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

// list prints candidates as they come, since there may be millions.
func list(r *program.Run, o operate.Operator, offer operate.Offer) error {
	if r.Bool("json") {
		top, err := o.TopCandidates(r.Context.Context, offer, r.Int("number"))
		if err != nil {
			return err
		}
		return program.PrintJSON(top)
	}
	out, listed := bufio.NewWriter(os.Stdout), 0
	for c, err := range o.Candidates(r.Context.Context, offer) {
		if err != nil {
			return err
		}
		if listed == 0 {
			fmt.Fprintln(out, "SITES   PAGES  FIRST SEEN  PROPOSED SITE")
		}
		note := ""
		if !c.Endorsed {
			note = "  (nofollow links only)"
		}
		fmt.Fprintf(out, "%5d %7d  %s  %s%s\n", c.Sites, c.Pages, c.FirstSeen.Local().Format(time.DateOnly), program.Printable(string(c.URL)), note)
		if listed++; listed == r.Int("number") {
			break
		}
	}
	if listed == 0 {
		r.Summary("%s", nothingToOffer)
	}
	return out.Flush()
}

func listRejected(r *program.Run, o operate.Operator) error {
	hosts, err := o.Rejected(r.Context.Context)
	if err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(hosts)
	}
	for _, host := range hosts {
		r.Printf("%s", host)
	}
	return nil
}
