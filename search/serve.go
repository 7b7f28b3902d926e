package main

import (
	"errors"
	"fmt"
	"net"
	"os"

	"webindex/pkg/program"
	"webindex/pkg/web"
)

func serve(r *program.Run) error {
	program.KeepMemoryNear(program.SmallMachine)
	server, err := web.NewServer(r.Home, r.Log, func(err error) {
		r.Log.Warn(err.Error())
		if !r.Bool("verbose") {
			fmt.Fprintln(os.Stderr, "search:", program.Printable(err.Error()))
		}
	})
	if err != nil {
		return err
	}
	listener, err := web.Listen(r.String("listen"))
	if _, malformed := errors.AsType[*net.AddrError](err); malformed {
		return program.Usagef("--listen: %w", err)
	} else if err != nil {
		return fmt.Errorf("%s; choose another address with --listen HOST:PORT", err.Error())
	}
	r.Printf("serving search at %s", server.Address(listener))
	return server.Serve(r.Context.Context, listener)
}

func speakMCP(r *program.Run) error {
	portal, err := openPortal(r)
	if err != nil {
		return err
	}
	library := web.OpenLibrary(r.Home)
	defer library.Close()
	return web.ServeMCP(r.Context.Context, library, portal)
}

func copyTemplates(r *program.Run) error {
	folder, err := web.CopyTemplates(r.Home)
	if err == nil {
		r.Printf("the templates are in %s; edit those that you want changed, delete the others, and restart search", folder)
	}
	return err
}
