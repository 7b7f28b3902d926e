package spool

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestBrokerMistakesAreNamed(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, 1, `authorization { user: me, password: right }`)
	login := func(password string) error {
		s, err := Open(t.Context(), testHome(t, strings.Replace(cluster.URL, "//", "//me:"+password+"@", 1)))
		if err == nil {
			err = s.Close()
		}
		return err
	}
	must(t, login("right"))
	if err := login("secret"); err == nil || !strings.Contains(err.Error(), "refused the credentials") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a wrong password gives %v", err)
	}
	cluster.Close()
	if err := login("secret"); !errors.Is(err, ErrUnreachable) || strings.Contains(err.Error(), "secret") {
		t.Errorf("a broker that is down gives %v", err)
	}
}

func TestLosingTheBrokerEndsHoldsAndLosesNoFile(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, 1, "")
	s := open(t, testHome(t, cluster.URL))
	publish(t, s, job, "job")
	claim, err := s.Claim(t.Context(), job)
	must(t, err)
	lease, err := s.Lease(t.Context(), "127.0.0.1", 0)
	must(t, err)
	cluster.Kill(0)
	<-lease.Lost()
	<-claim.Lost()
	must(t, cluster.Start(0))
	late, err := s.Create(t.Context(), job.Name(Frontier))
	must(t, err)
	for _, err := range []error{late.Publish(), claim.Done()} {
		if !errors.Is(err, ErrLost) {
			t.Errorf("a lapsed claim acts, with %v", err)
		}
	}
	wantText(t, s, job, "job")
}

func TestBrokerKeepsNothingOfConsumedFiles(t *testing.T) {
	t.Parallel()
	h := testHome(t, startCluster(t, 1, "").URL)
	h.Settings.Spool.Backlog = 2
	b := open(t, h).(*Broker)
	publish(t, b, dump1, "replaced")
	publish(t, b, dump1, "consumed")
	publish(t, b, dump2, "kept")
	publish(t, b, dump1.Name(Excerpt), "stranded")
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := b.Room(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a full spool has room: %v", err)
	}
	claim, err := b.Claim(t.Context(), dump1)
	must(t, err)
	must(t, errors.Join(claim.Done(), b.Room(t.Context()), b.sweep(t.Context(), 0)))
	objects, err := b.js.Stream(t.Context(), "OBJ_"+b.store("objects"))
	must(t, err)
	if left := objects.CachedInfo().State.Msgs; left != 2 {
		t.Errorf("%d messages are left, want the kept object's record and chunk", left)
	}
	wantText(t, b, dump2, "kept")
}

func TestAFileThatIsNeverDeliveredAgainIsFound(t *testing.T) {
	t.Parallel()
	s := open(t, testHome(t, startCluster(t, 1, "").URL))
	publish(t, s, dump1, "text")
	for taken := 0; taken < 2; {
		switch name, claim, err := s.Next(t.Context(), Dump); {
		case err == nil && name == dump1:
			claim.Postpone(time.Hour)
			taken++
		case !errors.Is(err, ErrGone):
			t.Fatalf("got %v, %v", name, err)
		}
	}
}
