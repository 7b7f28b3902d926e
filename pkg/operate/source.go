package operate

import (
	"cmp"
	"errors"
	"strings"

	"webindex/pkg/hostdb"
)

// local is the source of a site that is crawled here.
const local = "local"

// ParseSource reads a site's source: "local", or a peer's name.
func ParseSource(typed string) hostdb.PeerName {
	if typed = strings.TrimSpace(typed); strings.EqualFold(typed, local) {
		return ""
	}
	return hostdb.PeerName(typed)
}

// SourceName writes a source as ParseSource reads it.
func SourceName(source hostdb.PeerName) string { return string(cmp.Or(source, local)) }

// handOver changes which server crawls a site.
func handOver(db *hostdb.Hosts, host *hostdb.Host, source hostdb.PeerName) error {
	err := db.SetSource(host, source)
	if errors.Is(err, hostdb.ErrNoPeer) {
		return mistakef("%w (to crawl the site here, write --source %s)", err, local)
	}
	return err
}
