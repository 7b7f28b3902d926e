package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"webindex/pkg/bench/corpus"
	"webindex/pkg/bench/measure"
	"webindex/pkg/bench/peers"
	"webindex/pkg/session"
)

func exchangeRows(b *bench) []row {
	return []row{
		{"bytes", "bytes on the wire for the PostgreSQL site, beside rsync", b.countExchange},
		{"sites", "pull, merge and update of many small sites", b.timeExchange},
	}
}

// supplier is a home that serves peers, behind a relay that counts the bytes of their connections.
type supplier struct {
	installation
	*measure.Daemon
	relay *session.Relay
}

func (b *bench) supply(in installation) (*supplier, error) {
	port, err := measure.FreePort()
	if err != nil {
		return nil, err
	}
	s, address := &supplier{installation: in}, fmt.Sprintf("127.0.0.1:%d", port)
	if s.relay, err = session.NewRelay(b.ctx, address); err != nil {
		return nil, err
	}
	s.Daemon, err = measure.Start(b.ctx, address, filepath.Join(in.dir, "logs", "serve.out"), in.command("exchange", "serve", "--listen", address).Args...)
	return s, err
}

// replica makes an empty home that pulls all that the supplier has.
func (b *bench) replica(s *supplier) (installation, error) {
	dir, err := b.emptyDir("replica")
	in := installation{b.ctx, dir}
	ours, oursErr := in.command("exchange", "id").Output(b.ctx)
	theirs, theirsErr := s.command("exchange", "id").Output(b.ctx)
	if err = errors.Join(err, oursErr, theirsErr); err == nil {
		_, _ = s.run("exchange peer remove replica") // of the last run, if there was one
		_, err = s.run("exchange peer add replica --share all --id " + strings.TrimSpace(ours))
	}
	if err == nil {
		_, err = in.run("exchange peer add origin --pull all --address " + s.relay.Address + " --id " + strings.TrimSpace(theirs))
	}
	return in, err
}

// catchUp gives the cost of a pull and the bytes that it moves, and that of making them searchable. It checks that no page is missing.
func (s *supplier) catchUp(replica installation) (pull, bytes, apply measure.Sample, err error) {
	before := s.relay.Bytes()
	if pull, err = replica.time("exchange pull --force"); err == nil {
		bytes.Value = float64(s.relay.Bytes() - before)
		apply, err = replica.time("arcontrol -P -u")
	}
	if err != nil {
		return pull, bytes, apply, err
	}
	want, wantErr := s.indexed()
	got, err := replica.indexed()
	if err = errors.Join(err, wantErr); err == nil && got != want {
		err = fmt.Errorf("the replica has %d pages, of %d", got, want)
	}
	pull.Count, bytes.Count, apply.Count = got, got, got
	return pull, bytes, apply, err
}

func (b *bench) countExchange() error {
	site, err := b.fetch(corpus.PostgreSQL)
	if err != nil {
		return err
	}
	nginx, err := b.serveCopies("exchange", []corpus.Site{site})
	if err != nil {
		return err
	}
	in, err := b.newHome("origin", noDelay, nginx.URLs())
	if err == nil {
		_, err = in.run("arcontrol")
	}
	if err != nil {
		return err
	}
	s, err := b.supply(in)
	if err != nil {
		return err
	}
	defer s.Stop()
	var replica installation
	var copied string
	pull := func() (measure.Sample, error) {
		_, bytes, _, err := s.catchUp(replica)
		return bytes, err
	}
	rsync := func() (measure.Sample, error) { return peers.Synchronize(b.ctx, nginx.Sites[0].Dir, copied) }
	line := func(what string, target measure.Target) measure.Line {
		return measure.Line{Work: "bytes both ways, " + what, Unit: measure.Bytes, Target: target}
	}
	err = b.compare(line("first copy", measure.Target{}), func() (_ measure.Sample, err error) {
		if replica, err = b.replica(s); err != nil {
			return measure.Sample{}, err
		}
		return pull()
	}, against(peers.Rsync, measure.Better(1), func() (_ measure.Sample, err error) {
		if copied, err = b.emptyDir("rsync"); err != nil {
			return measure.Sample{}, err
		}
		return rsync()
	}))
	if err != nil {
		return err
	}
	idle := measure.AtMost(8000)
	if err := b.compare(line("nothing changed", idle), pull, against(peers.Rsync, idle, rsync)); err != nil {
		return err
	}
	// Each round is a comparison of its own, so that both sides carry the same edits.
	edited := measure.Line{Work: "bytes both ways, a paragraph added to 1% of the pages", Unit: measure.Bytes, Target: measure.Better(2)}
	for round := 1; round <= b.runs; round++ {
		sample, err := s.pullEdits(replica, nginx.Sites, round)
		if edited.Ours.Samples = append(edited.Ours.Samples, sample); err == nil && b.has(peers.Rsync) {
			sample, err = rsync()
			edited.Peer = measure.Series{Name: peers.Rsync.Name, Samples: append(edited.Peer.Samples, sample)}
		}
		if err != nil {
			return err
		}
	}
	b.add(edited)
	b.report.Notef("webindex's bytes are all that pass through TCP, TLS included; rsync's are its own count, without a shell's encryption. rsync copies HTML, and webindex text and links.")
	return nil
}

func (s *supplier) pullEdits(replica installation, sites []corpus.Site, round int) (bytes measure.Sample, err error) {
	edits, err := editOnePercent(s.installation, sites, round)
	if err == nil {
		_, err = s.run("arcontrol --force")
	}
	if err == nil {
		_, bytes, _, err = s.catchUp(replica)
	}
	if err == nil {
		bytes.Count, err = findsEdits(replica, edits)
	}
	return bytes, err
}

func (b *bench) timeExchange() error {
	c, err := b.catalogs()(b.manySites(b.pages[0]))
	if err != nil {
		return err
	}
	s, err := b.supply(c.installation)
	if err != nil {
		return err
	}
	defer s.Stop()
	replica, err := b.replica(s)
	round := func(what string) error {
		pull, bytes, apply, err := s.catchUp(replica)
		if of := ", " + what + ", " + describe(c.Shape); err == nil {
			b.add(measure.Line{Work: "`exchange pull`" + of, Unit: measure.Seconds, Ours: measure.Single("webindex", pull)})
			b.add(measure.Line{Work: "its bytes both ways", Unit: measure.Bytes, Ours: measure.Single("webindex", bytes)})
			b.add(measure.Line{Work: "`arcontrol -P -u` after it", Unit: measure.Seconds, Ours: measure.Single("webindex", apply)})
		}
		return err
	}
	if err != nil {
		return err
	}
	if err := errors.Join(round("first copy"), round("nothing changed")); err != nil {
		return err
	}
	word := c.Edit(0)
	if _, err := s.run("arcontrol --force " + c.Root(0)); err != nil {
		return err
	}
	return errors.Join(round("one page changed"), replica.finds(word, c.URL(0)))
}
