package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// completions gives the commands and flags that may follow the words typed so far.
func completions(command *cli.Command, typed []string) []string {
	for _, word := range typed {
		if sub := command.Command(word); sub != nil {
			command = sub
		}
	}
	var words []string
	for _, sub := range command.VisibleCommands() {
		words = append(words, sub.Name)
	}
	for _, flag := range command.VisibleFlags() {
		for _, name := range flag.Names() {
			words = append(words, "--"[:min(len(name), 2)]+name)
		}
	}
	return words
}

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n", "\n\\&")

func roff(text string) string { return `\&` + roffEscapes.Replace(text) }

// manPage writes a program's commands and flags in roff.
func manPage(app *cli.App, root *cli.Command) string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH WEBINDEX-%s 1 \"\" \"webindex %s\" \"webindex manual\"\n", strings.ToUpper(app.Name), Version)
	fmt.Fprintf(&b, ".SH NAME\nwebindex\\-%s \\- %s\n.SH SYNOPSIS\n", app.Name, roff(app.Usage))
	if root.Action != nil {
		fmt.Fprintf(&b, ".B webindex %s\n%s\n.br\n", app.Name, roff("[FLAG...] "+app.ArgsUsage))
	}
	if len(root.Subcommands) > 0 {
		fmt.Fprintf(&b, ".B webindex %s\nCOMMAND [FLAG...] [ARGUMENT...]\n", app.Name)
	}
	if app.Description != "" {
		fmt.Fprintf(&b, ".SH DESCRIPTION\n%s\n", roff(app.Description))
	}
	b.WriteString(".SH FLAGS\n")
	manFlags(&b, root.VisibleFlags())
	if len(root.Subcommands) > 0 {
		b.WriteString(".SH COMMANDS\n")
	}
	manCommands(&b, "", root)
	b.WriteString(".SH EXIT STATUS\n0 done; 1 failed; 2 wrong usage; 3 done except for some site, peer or file, which is named.\n")
	b.WriteString(".SH SEE ALSO\n.BR webindex (1)\n")
	return b.String()
}

func manCommands(b *strings.Builder, path string, parent *cli.Command) {
	for _, command := range parent.VisibleCommands() {
		fmt.Fprintf(b, ".SS %s\n%s\n", roff(path+command.Name+" "+command.ArgsUsage), roff(command.Usage))
		if command.Description != "" {
			fmt.Fprintf(b, ".PP\n%s\n", roff(command.Description))
		}
		manFlags(b, slices.DeleteFunc(command.VisibleFlags(), func(flag cli.Flag) bool {
			return slices.ContainsFunc(commonFlags(), func(common cli.Flag) bool { return common.Names()[0] == flag.Names()[0] })
		}))
		manCommands(b, path+command.Name+" ", command)
	}
}

func manFlags(b *strings.Builder, flags []cli.Flag) {
	for _, flag := range flags {
		names, usage, _ := strings.Cut(flag.String(), "\t")
		fmt.Fprintf(b, ".TP\n\\fB%s\\fR\n%s\n", roff(names), roff(usage))
	}
}
