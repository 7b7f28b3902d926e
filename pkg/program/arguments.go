package program

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/spelling"
)

// FreeText is the Category of a command whose arguments are free text: a word
// that starts with one dash and is no flag (-draft) is then an argument. For a
// program without commands, put it in one of the flags' Category.
const FreeText = "Asking:"

type commandLine struct {
	args    []string
	version bool
}

// arrange puts a command line in the one order that urfave/cli reads rightly:
// commands, flags, "--", arguments. So flags work anywhere.
func arrange(root *cli.Command, args []string) (commandLine, error) {
	var line commandLine
	var path, flags, operands []string
	command, help := root, false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			if sub := command.Command(arg); sub != nil && len(operands) == 0 {
				command, path = sub, append(path, arg)
			} else {
				operands = append(operands, arg)
			}
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
		flag := findFlag(command, name)
		switch {
		case name == "h" || name == "help":
			help = true
		case name == "version":
			line.version = true
		case flag == nil && arg[1] != '-' && takesFreeText(command):
			operands = append(operands, arg)
		case flag == nil:
			return line, unknownFlag(command, arg, name)
		case flag.TakesValue() && !hasValue:
			if i++; i == len(args) {
				return line, Usagef("%s needs a value", arg)
			}
			flags = append(flags, arg, args[i])
		default:
			flags = append(flags, arg)
		}
	}
	if help {
		line.args = append(path, "--help")
		return line, nil
	}
	if command.Action == nil && !line.version {
		return line, unknownCommand(command, operands)
	}
	line.args = slices.Concat(path, flags, []string{"--"}, operands)
	return line, nil
}

// findFlag looks below the command too, since a flag may come before the command that takes it.
func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
			return described
		}
	}
	for _, sub := range command.Subcommands {
		if flag := findFlag(sub, name); flag != nil {
			return flag
		}
	}
	return nil
}

func takesFreeText(command *cli.Command) bool {
	return command.Category == FreeText || slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		categorized, ok := flag.(cli.CategorizableFlag)
		return ok && categorized.GetCategory() == FreeText
	})
}

func unknownFlag(command *cli.Command, arg, name string) error {
	var known []string
	for _, flag := range command.Flags {
		known = append(known, "--"+flag.Names()[0])
	}
	hint := spelling.Suggest("--"+name, known)
	if takesFreeText(command) {
		hint = "to search for that text, put -- before the query; else " + hint
	}
	return Usagef("there is no flag %s; %s", arg, hint)
}

func unknownCommand(command *cli.Command, operands []string) error {
	var known []string
	for _, sub := range command.Subcommands {
		known = append(known, sub.Name)
	}
	if len(operands) == 0 {
		return Usagef("name a command: %s", strings.Join(known, ", "))
	}
	return Usagef("there is no command %q; %s", operands[0], spelling.Suggest(operands[0], known))
}
