package main

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "add the sites of an exported list, or of a list of URLs", ArgsUsage: "[FILE]",
		Description: "Without FILE, or with -, it reads standard input. Settings given here apply to every site of the list.",
		Flags:       append(program.SettingFlags(), program.JSONFlag()), Action: action(0, 1, importList),
	}
}

func importList(r *program.Run, o operate.Operator) error {
	if r.NArg() == 0 && program.IsTerminal(os.Stdin) {
		return usage(r)
	}
	name, text, err := readFile(cmp.Or(r.Args().First(), "-"))
	if err != nil {
		return err
	}
	imported, err := o.Import(r.Context.Context, name, text, r.GivenSettings())
	if err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(imported)
	}
	r.Tell("added %s; had %d already; %s", program.Count(imported.Added, "site"), imported.Known, program.Count(imported.Blocks, "takedown"))
	for _, name := range imported.Unpaired {
		r.Printf("note: some come from the peer %s, which this home is not paired with; see exchange peer add, or hostmanage set --source local", name)
	}
	return nil
}
