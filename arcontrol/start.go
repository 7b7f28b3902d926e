package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/urfave/cli/v2"

	"webindex/pkg/pipeline/control"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

const defaultListen = "127.0.0.1:8080"

func listenFlag() cli.Flag {
	return &cli.StringFlag{Name: "listen", Usage: "serve search at `ADDR` (default: " + defaultListen + ", or a free port if that is taken)"}
}

func startCommand() *cli.Command {
	return &cli.Command{
		Name: "start", Usage: "add a site, crawl it and serve search at once", ArgsUsage: "URL",
		Flags: append(program.SettingFlags(), listenFlag()),
		Action: program.Action(func(r *program.Run) error {
			if r.NArg() != 1 {
				return program.Usagef("start takes one URL, like: arcontrol start https://docs.example.org/")
			}
			u, err := site.Parse(r.Args().First())
			if err != nil {
				return program.Usage(err)
			}
			return start(r, u, r.GivenSettings())
		}),
	}
}

func start(r *program.Run, u site.URL, settings site.Overrides) error {
	address, err := listenAddress(r.String("listen"))
	if err != nil {
		return err
	}
	add := control.Step{"hostmanage", "add", string(u)}
	for name, values := range settings {
		for _, value := range values {
			add = add.With(fmt.Sprintf("--%s=%s", name, value))
		}
	}
	adder := newDriver(r)
	adder.Stdout = struct{ io.Writer }{os.Stdout} // on a terminal, hostmanage would say how to start the crawl
	if err := outcome(adder, adder.Run(r.Context.Context, add)); err != nil {
		return err
	}
	driver := newDriver(r)
	serving, stop := context.WithCancel(r.Context.Context)
	defer stop()
	searchDriver := newDriver(r)
	search, err := searchDriver.Start(serving, control.Step{"search", "--listen", address})
	if err != nil {
		return err
	}
	pages, err := runAll(r, driver, []string{"--force"}, []string{string(u)})
	if err != nil || pages == 0 {
		stop()
		_ = search.Wait() // it was told to stop
		return outcome(driver, err)
	}
	r.Printf("search is at http://%s/ until you press Ctrl-C", address)
	if err := search.Wait(); !errors.Is(err, context.Canceled) {
		return outcome(searchDriver, err)
	}
	return nil
}

// listenAddress finds out before the crawl that search will be able to listen.
func listenAddress(asked string) (string, error) {
	candidates := []string{asked}
	if asked == "" {
		candidates = []string{defaultListen, "127.0.0.1:0"}
	} else if asked[0] == ':' {
		candidates[0] = "127.0.0.1" + asked
	}
	var err error
	for _, address := range candidates {
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			host, _, _ := net.SplitHostPort(address)
			_, port, _ := net.SplitHostPort(listener.Addr().String())
			return net.JoinHostPort(host, port), listener.Close()
		}
	}
	return "", fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
}
