package update

import (
	"context"

	"webindex/pkg/hostdb"
	"webindex/pkg/spool"
)

// makeUp makes the sites due whose files were set aside. It goes by the spool's
// list, since a worker has no database and a kill may follow the setting aside.
func (s *Stage) makeUp(ctx context.Context) error {
	failures, err := s.spool.Failures(ctx)
	if err != nil || len(failures) == 0 {
		return err
	}
	return hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
		for _, failure := range failures {
			name, ours := spool.ParseName(failure.File)
			if !ours {
				continue
			}
			host, err := db.Get(name.Site)
			if err == nil && host != nil && host.NoteLoss(name) {
				s.log.Info("a file of the site's was set aside, so it is due", "site", host.Root, "file", failure.File)
				err = db.Save(host)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
