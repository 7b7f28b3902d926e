package main

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"webindex/pkg/session"
)

func TestSessions(t *testing.T) {
	exchange := filepath.Join(session.Programs(t), "exchange")
	var relays sync.Map // by address
	session.Run(t, session.Commands{
		// listen HOME serves a home; $HOME_at is its address and $HOME_id its id.
		"listen": func(ts *testscript.TestScript, _ bool, args []string) {
			ctx, stop := context.WithCancel(context.Background())
			server := exec.CommandContext(ctx, exchange, "--home", ts.MkAbs(args[0]), "serve", "--listen", "127.0.0.1:0")
			output, err := server.StdoutPipe()
			ts.Check(err)
			ts.Check(server.Start())
			ts.Defer(func() { stop(); _ = server.Wait() })
			var address, id string
			_, err = fmt.Fscanf(bufio.NewReader(output), "serving peers at %s as %s", &address, &id)
			ts.Check(err)
			relay, err := session.NewRelay(ctx, address)
			ts.Check(err)
			relays.Store(relay.Address, relay)
			ts.Setenv(args[0]+"_at", relay.Address)
			ts.Setenv(args[0]+"_id", id)
		},
		// killpull HOME ADDRESS kills a pull once a part of a site has come from that address.
		"killpull": func(ts *testscript.TestScript, _ bool, args []string) {
			relay, _ := relays.Load(args[1])
			relay.(*session.Relay).StallNext(750_000)
			pull := exec.Command(exchange, "--home", ts.MkAbs(args[0]), "pull", "--force")
			ts.Check(pull.Start())
			defer func() { _, _ = pull.Process.Kill(), pull.Wait() }()
			for deadline := time.Now().Add(time.Minute); folderSize(ts.MkAbs(args[0]+"/cache")) < 650_000; time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					ts.Fatalf("the pull keeps nothing of what has come")
				}
			}
		},
		"library": library,
		"same":    same,
	})
}

func folderSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// library FOLDER writes a site that takes about 900 KB on the wire.
func library(ts *testscript.TestScript, _ bool, args []string) {
	random, index := rand.New(rand.NewPCG(1, 1)), "<title>Library</title>"
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o750))
	for i := range 100 {
		text := fmt.Appendf(nil, "<title>Book %d</title><p>", i)
		for range 800 {
			text = fmt.Appendf(text, "%x ", random.Uint64())
		}
		ts.Check(os.WriteFile(ts.MkAbs(fmt.Sprintf("%s/%d.html", args[0], i)), text, 0o600))
		index += fmt.Sprintf(`<a href="%d.html">Book %d</a> `, i, i)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+"/index.html"), []byte(index), 0o600))
}

// same HOME... wants the homes to hold the same pages, text and links.
func same(ts *testscript.TestScript, _ bool, args []string) {
	var first []string
	for i, dir := range args {
		ts.Check(ts.Exec("update", "--home", dir, "dump"))
		pages := strings.Split(ts.ReadFile("stdout"), "\n")
		if slices.Sort(pages); i == 0 {
			first = pages
		} else if !slices.Equal(pages, first) {
			ts.Fatalf("%s holds other pages than %s", dir, args[0])
		}
	}
}
