package main

import (
	"fmt"
	"net"

	"github.com/urfave/cli/v2"

	"webindex/pkg/peer"
	"webindex/pkg/program"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name: "serve", Usage: "offer the shared sites to peers, until stopped",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "listen", Value: ":" + peer.DefaultPort, Usage: "listen at `ADDR`"}},
		Action: action(0, serve),
	}
}

func serve(r *program.Run) error {
	address, err := peer.ParseAddress(r.String("listen"))
	if err != nil {
		return program.Usagef("--listen: %w", err)
	}
	server, err := peer.NewServer(r.Home, r.Log, r.Problem)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%s; choose another address with --listen HOST:PORT", err.Error())
	}
	r.Printf("serving peers at %s as %s", listener.Addr(), server.ID())
	if err := server.Serve(r.Context.Context, listener); err != nil {
		return err
	}
	return program.ExitStatus(program.ExitDone) // whatever problems it has outlived
}
