package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

var errQuit = errors.New("the operator quit")

// reviewer asks about one candidate after another, and saves each answer as it is given.
type reviewer struct {
	run      *program.Run
	operator operate.Operator
	answers  <-chan string
	tally    struct{ promoted, rejected, skipped int }
}

func review(r *program.Run, o operate.Operator, offer operate.Offer) error {
	v := &reviewer{run: r, operator: o, answers: readLines()}
	for candidate, err := range o.Candidates(r.Context.Context, offer) {
		if err == nil {
			v.show(candidate)
			err = v.decide(candidate)
		}
		if err != nil && !errors.Is(err, errQuit) {
			return err
		}
		if n := r.Int("number"); err != nil || n > 0 && v.tally.promoted == n {
			break
		}
	}
	r.Printf("")
	r.Printf("%d promoted, %d rejected, %d skipped", v.tally.promoted, v.tally.rejected, v.tally.skipped)
	return nil
}

// readLines reads standard input apart, so that a signal ends a prompt at once.
func readLines() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- strings.Trim(scanner.Text(), " \t\r\ufeff")
		}
	}()
	return lines
}

func (v *reviewer) show(c hostdb.Candidate) {
	r := v.run
	r.Printf("")
	r.Printf("%s", c.URL)
	r.Printf("  %s, first seen %s", operate.LinkedBy(c), c.FirstSeen.Local().Format(time.DateOnly))
	if !c.Endorsed {
		r.Printf("  every link is nofollow, ugc or sponsored")
	}
	r.Printf("  common folder  %s", c.Folder)
	r.Printf("  sample link    %s", c.Sample.URL)
	if c.Sample.Text != "" {
		r.Printf("  its text       %s", operate.Clip(c.Sample.Text))
	}
	r.Printf("  on the page    %s", c.Sample.From)
}

func (v *reviewer) ask(prompt string) (string, error) {
	fmt.Print(program.Printable(prompt))
	select {
	case <-v.run.Done():
	case answer, ok := <-v.answers:
		if ok && !program.IsTerminal(os.Stdin) {
			v.run.Printf("%s", answer)
		}
		if ok {
			return answer, nil
		}
	}
	fmt.Println()
	return "", errQuit
}

func (v *reviewer) decide(c hostdb.Candidate) error {
	for {
		answer, err := v.ask("[a]ccept, [e]dit the scope, [r]eject, [s]kip or [q]uit? ")
		if err != nil {
			return err
		}
		switch strings.ToLower(answer) {
		case "a", "accept", "y", "yes":
			return v.accept(c)
		case "e", "edit":
			if edited, err := v.edit(c); edited || err != nil {
				return err
			}
		case "r", "reject":
			if err := v.operator.Reject(v.run.Context.Context, c.Host); err != nil {
				return err
			}
			v.tally.rejected++
			v.run.Tell("rejected %s; to undo that: externurls --reconsider %[1]s", c.Host)
			return nil
		case "s", "skip", "n", "no":
			v.tally.skipped++
			return nil
		case "q", "quit":
			return errQuit
		default:
			v.run.Printf("answer a, e, r, s or q")
		}
	}
}

// edit accepts the candidate with another scope, unless the operator gives none.
func (v *reviewer) edit(c hostdb.Candidate) (accepted bool, err error) {
	for {
		typed, err := v.ask(fmt.Sprintf("accept which folder of %s (Enter goes back)? ", c.Host))
		if err != nil || typed == "" {
			return false, err
		}
		edited, err := operate.Rescope(c, typed)
		if err == nil {
			return true, v.accept(edited)
		}
		v.run.Printf("%v", err)
	}
}

func (v *reviewer) accept(c hostdb.Candidate) error {
	promoted, err := v.operator.Promote(v.run.Context.Context, []hostdb.Candidate{c}, v.run.Int("max-pages"))
	switch {
	case err != nil:
	case len(promoted) == 0:
		v.tally.skipped++
		v.run.Printf("%s is a site already, or is blocked", c.URL)
	default:
		v.tally.promoted++
		v.run.Tell("promoted %s, %s", c.URL, operate.LinkedBy(c))
	}
	return err
}
