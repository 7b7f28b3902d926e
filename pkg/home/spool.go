package home

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"webindex/pkg/site"
)

// Spool is the table [spool]. Without a URL the spool is the home's folder, and the rest is unused.
type Spool struct {
	URL         string        `toml:"url"` // of NATS servers, parted by commas
	Credentials string        `toml:"credentials"`
	CA          string        `toml:"ca"`
	Certificate string        `toml:"certificate"`
	Key         string        `toml:"key"`
	Name        string        `toml:"name"`     // tells this catalog's streams from another's on the same broker
	Replicas    int           `toml:"replicas"` // 0: three on a cluster, else one
	Backlog     int           `toml:"backlog"`
	LeaseTime   site.Duration `toml:"lease-time"`
}

func defaultSpool() Spool {
	return Spool{Name: "webindex", Backlog: 64, LeaseTime: site.Duration(30 * time.Second)}
}

// Servers names the NATS servers without the secrets that their URLs may hold.
func (s *Spool) Servers() (string, error) {
	var hosts []string
	for typed := range strings.SplitSeq(s.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(typed))
		// A bare / ? or # in a password ends the host early, and the password's start would be dialled and printed.
		if err != nil && strings.Contains(s.URL, "@") || err == nil && strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("spool.url is not a NATS URL; write it like nats://user:password@broker.example.org:4222, " +
				"and in the password write %20 for a space, %2F for /, %3F for ?, %23 for #, %2C for a comma and %25 for %")
		}
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errors.New("spool.url is not a NATS URL; write it like nats://broker.example.org:4222, with commas between several")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ", "), nil
}

func (s *Spool) check() error {
	if s.URL == "" {
		return nil
	}
	switch _, err := s.Servers(); {
	case err != nil:
		return err
	case !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(s.Name):
		return fmt.Errorf("spool.name %q may hold only letters, digits, - and _", s.Name)
	case (s.Certificate == "") != (s.Key == ""):
		return errors.New("spool.certificate and spool.key go together; set both or neither")
	case s.Replicas < 0 || s.Replicas > 5:
		return errors.New("spool.replicas must be from 1 to 5, or 0 to suit the broker")
	case s.Backlog < 1:
		return errors.New("spool.backlog must be at least 1")
	case s.LeaseTime.Std() < time.Second:
		return errors.New("spool.lease-time must be at least 1s")
	}
	return nil
}
