package main

import (
	"net"
	"net/http"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"webindex/pkg/manual"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "serve webindex's manual on loopback, crawl it and serve search, in a temporary home",
		Flags: []cli.Flag{listenFlag()},
		Action: func(c *cli.Context) error {
			// The manual gets a new port each time, and has no place among the operator's sites.
			dir, err := os.MkdirTemp("", "webindex-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			if err := c.Set("home", dir); err != nil {
				return err
			}
			return program.Action(demo)(c)
		},
	}
}

func demo(r *program.Run) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: manual.Handler(), ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	return start(r, site.URL("http://"+listener.Addr().String()+"/"), site.Overrides{"delay": {"0"}})
}
