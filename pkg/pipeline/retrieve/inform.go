package retrieve

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/spool"
)

const (
	informMessage = "inform_web"
	informScript  = "mail_inform"
	informTime    = time.Minute
)

// inform tells each host's webmaster before its first crawl, if the operator
// has written a message. A site whose mail does not go out is not crawled, and backs off.
func (s *Stage) inform(ctx context.Context, errands []*errand) error {
	first := slices.DeleteFunc(slices.Clone(errands), func(e *errand) bool { return e.fresh == nil || !e.host.Health.LastSuccess.IsZero() })
	if len(first) == 0 {
		return nil
	}
	message, err := home.ReadTextFile(s.Home.Etc(informMessage))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, e := range first {
		hostname, told := strings.TrimPrefix(e.host.Root.Hostname(), "www."), false
		if err := hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) (err error) {
			told, err = db.Informed(hostname)
			return err
		}); err != nil {
			return err
		}
		if told {
			continue
		}
		if err = s.mail(ctx, e, hostname, message); err == nil {
			err = hostdb.With(context.WithoutCancel(ctx), s.Home, func(db *hostdb.Hosts) error { return db.SetInformed(hostname, time.Now().UTC()) })
		} else if ctx.Err() == nil {
			err = s.holdBack(ctx, e, err)
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

func (s *Stage) mail(ctx context.Context, e *errand, hostname, message string) error {
	settings := &s.Home.Settings.Crawl
	if settings.From == "" {
		return fmt.Errorf("etc/%s needs a reply address; set from under [crawl] in etc/%s", informMessage, home.SettingsFile)
	}
	if addr, literal := e.host.Root.Addr(); literal && addr.Is4() {
		hostname = "[" + hostname + "]"
	} else if literal {
		hostname = "[IPv6:" + addr.String() + "]"
	}
	recipient := cmp.Or(e.scope.Site.Settings.Contact, "webmaster@"+hostname)
	ctx, cancel := context.WithTimeout(ctx, informTime)
	defer cancel()
	command := exec.CommandContext(ctx, s.Home.Etc(informScript), recipient, settings.From, string(e.host.Root))
	command.Dir, command.Env, command.WaitDelay = s.Home.Dir, append(os.Environ(), "WEBINDEX_HOME="+s.Home.Dir), time.Second
	command.Stdin = strings.NewReader(strings.NewReplacer("{site}", string(e.host.Root), "{from}", settings.From).Replace(message))
	if output, err := command.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("etc/%s could not write to %s: %.200s; mend it, or remove etc/%s",
			informScript, recipient, cmp.Or(string(bytes.TrimSpace(output)), err.Error()), informMessage)
	}
	s.Log.Info("informed the webmaster", "site", e.host.Root, "recipient", recipient)
	return nil
}

// holdBack notes a crawl that failed before it was queued.
func (s *Stage) holdBack(ctx context.Context, e *errand, cause error) error {
	job := e.fresh
	e.fresh = nil
	err := s.editSite(ctx, e.host.ID, func(host *hostdb.Host) {
		host.Crawl++
		job.Crawl, host.Queued, host.Early = host.Crawl, job.Queued, false
		host.NoteEnd(job.Header, spool.End{Started: job.Queued, Finished: job.Queued, Failure: cause.Error()})
	})
	s.Ended(Crawled{Progress: spool.Progress{Root: e.host.Root}, Failure: cause.Error(), FailedBefore: job.Failures > 0})
	return err
}
