package session

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Cluster is one or more real nats-server processes on loopback, with JetStream.
type Cluster struct {
	URL   string // of all nodes
	dir   string
	nodes []*exec.Cmd
}

var natsServer = sync.OnceValues(func() (string, error) {
	command := exec.Command("go", "tool", "-n", "nats-server")
	command.Dir, command.Env, command.Stderr = Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	path, err := command.Output()
	return strings.TrimSpace(string(path)), err
})

// FreeAddresses gives loopback addresses that nothing listens on.
func FreeAddresses(ip string, n int) (addresses []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", ip+":0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// StartCluster starts the nodes with their files in dir, and waits until they serve. The config is added to each node's.
func StartCluster(dir string, nodes int, config string) (*Cluster, error) {
	addresses, err := FreeAddresses("127.0.0.1", 3*nodes)
	if err != nil {
		return nil, err
	}
	clients, routes, monitors := addresses[:nodes], addresses[nodes:2*nodes], addresses[2*nodes:]
	c := &Cluster{URL: "nats://" + strings.Join(clients, ",nats://"), dir: dir, nodes: make([]*exec.Cmd, nodes)}
	for i := range nodes {
		text := fmt.Sprintf("server_name: n%d\nlisten: %q\nhttp: %q\njetstream { store_dir: %q }\n%s\n", i, clients[i], monitors[i], c.config(i)+".store", config)
		if nodes > 1 {
			text += fmt.Sprintf("cluster { name: test, listen: %q, routes: [\"nats://%s\"] }\n", routes[i], strings.Join(routes, `", "nats://`))
		}
		err = errors.Join(err, os.WriteFile(c.config(i), []byte(text), 0o600), c.Start(i))
	}
	for _, monitor := range monitors {
		if err == nil {
			err = awaitHealth("http://" + monitor + "/healthz")
		}
	}
	if err != nil {
		c.Close()
	}
	return c, err
}

func awaitHealth(url string) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return nil
			}
		}
	}
	return errors.New("nats-server did not become healthy within a minute")
}

func (c *Cluster) config(node int) string {
	return filepath.Join(c.dir, fmt.Sprintf("node%d.conf", node))
}

// Start starts a node that was killed.
func (c *Cluster) Start(node int) error {
	path, err := natsServer()
	if err != nil {
		return err
	}
	c.nodes[node] = exec.Command(path, "--config", c.config(node))
	return c.nodes[node].Start()
}

// Kill ends a node by SIGKILL.
func (c *Cluster) Kill(node int) {
	if command := c.nodes[node]; command != nil && command.Process != nil {
		_, _ = command.Process.Kill(), command.Wait()
		c.nodes[node] = nil
	}
}

// Close kills every node.
func (c *Cluster) Close() {
	for node := range c.nodes {
		c.Kill(node)
	}
}
