package main

import (
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/urfave/cli/v2"

	"webindex/pkg/console"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name: "serve", Usage: "serve the operator's web console, and print the link that opens it",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "listen", Value: console.DefaultAddress, Usage: "listen on the loopback address `ADDR`"}},
		Action: action(0, 0, serve),
	}
}

func serve(r *program.Run, _ operate.Operator) error {
	c, err := console.Listen(r.Home, r.Log, r.String("listen"))
	if _, malformed := errors.AsType[*net.AddrError](err); malformed {
		return program.Usage(err)
	} else if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%s is in use; choose another port with --listen, or any free one with --listen :0", r.String("listen"))
	} else if err != nil {
		return err
	}
	r.Printf("The console is at %s", c.Link())
	return c.Serve(r.Context.Context)
}
