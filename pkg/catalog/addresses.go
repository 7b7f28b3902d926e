package catalog

import "hash/maphash"

// hashSeed keeps a site from choosing URLs or links whose hashes collide.
var hashSeed = maphash.MakeSeed()

// addressBook finds a site's nodes by address. It takes a fifth of a map's memory,
// and holds no pointers for the collector to follow: a slot has only a node's
// number and part of its hash, so the caller supplies the nodes.
type addressBook struct {
	slots []addressSlot
	used  int // forgotten nodes' slots included
}

type addressSlot struct {
	hash   uint32
	number number // 0 in an empty slot
}

func (a address) hash() uint32 { return uint32(maphash.String(hashSeed, string(a))) }

// find passes over the slots of forgotten nodes, whose numbers are free or lead to other addresses.
func (b *addressBook) find(nodes []*node, a address) *node {
	if a == "" || b.used == 0 {
		return nil
	}
	hash, mask := a.hash(), uint32(len(b.slots)-1)
	for at := hash & mask; b.slots[at].number != 0; at = (at + 1) & mask {
		if slot := b.slots[at]; slot.hash == hash && nodes[slot.number] != nil && nodes[slot.number].address == a {
			return nodes[slot.number]
		}
	}
	return nil
}

func (b *addressBook) add(n *node) {
	if b.used++; 3*b.used > 2*len(b.slots) {
		old := b.slots
		b.slots = make([]addressSlot, max(2*len(old), 16))
		for _, slot := range old {
			if slot.number != 0 {
				b.place(slot)
			}
		}
	}
	b.place(addressSlot{n.address.hash(), n.number})
}

func (b *addressBook) place(slot addressSlot) {
	mask := uint32(len(b.slots) - 1)
	at := slot.hash & mask
	for b.slots[at].number != 0 {
		at = (at + 1) & mask
	}
	b.slots[at] = slot
}
