package hostdb

import (
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
)

// Lineage is the latest revision that this server has signed, or taken, of one
// site by one origin. It outlasts the site, so that nobody can roll the site back.
type Lineage struct {
	Revision origin.Revision `json:"revision"`
	// Own says that this server signed it, and Basis what the catalog held then.
	Own   bool   `json:"own,omitempty"`
	Basis string `json:"basis,omitempty"`
	// Private keeps even the site's removal from peers.
	Private bool `json:"private,omitempty"`
	// Unpinned lets another origin have the site.
	Unpinned bool `json:"unpinned,omitempty"`
	// Later is a revision that a peer has shown us, to be passed on to an origin that has forgotten it.
	Later origin.Revision `json:"later,omitzero"`
}

// Pins reports whether the lineage keeps other origins from sending the site.
func (l *Lineage) Pins() bool { return !l.Own && !l.Unpinned && !l.Revision.Removed }

// Lineages are those of all sites, by root; twins count as one.
type Lineages struct{ byFolder map[twinFolder][]*Lineage }

// Lineages reads them all.
func (db *Hosts) Lineages() (Lineages, error) {
	list, err := scan[*Lineage](db.store, "lineage/")
	all := Lineages{make(map[twinFolder][]*Lineage, len(list))}
	for _, l := range list {
		all.Add(l)
	}
	return all, err
}

// Add puts in a lineage, without storing it.
func (all Lineages) Add(l *Lineage) {
	folder := folderOf(l.Revision.Root)
	all.byFolder[folder] = append(all.byFolder[folder], l)
}

// Each visits every lineage, in no fixed order.
func (all Lineages) Each(yield func(*Lineage) bool) {
	for _, list := range all.byFolder {
		for _, l := range list {
			if !yield(l) {
				return
			}
		}
	}
}

// At lists a site's lineages.
func (all Lineages) At(root site.URL) []*Lineage { return all.byFolder[folderOf(root)] }

// Of gives a site's lineage by one origin, or nil.
func (all Lineages) Of(root site.URL, by origin.ID) *Lineage {
	for _, l := range all.At(root) {
		if l.Revision.Origin == by {
			return l
		}
	}
	return nil
}

func lineagePrefix(root site.URL) string { return "lineage/" + string(folderOf(root)) + " /" }

// SaveLineage stores a lineage.
func (db *Hosts) SaveLineage(l *Lineage) error {
	return put(db.store, lineagePrefix(l.Revision.Root)+l.Revision.Origin.String(), l)
}

// Unpin lets the next origin that offers a site have it, and reports whether one was pinned.
func (db *Hosts) Unpin(root site.URL) (pinned bool, err error) {
	list, err := scan[*Lineage](db.store, lineagePrefix(root))
	for _, l := range list {
		if err == nil && l.Pins() {
			pinned, l.Unpinned = true, true
			err = db.SaveLineage(l)
		}
	}
	return pinned, err
}
