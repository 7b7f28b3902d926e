package markup

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"golang.org/x/net/html/atom"
)

// Traits say how a browser parses and lays out an element.
type Traits uint16

// The traits.
const (
	Block    Traits = 1 << iota // separates words
	Void                        // has no content and no end tag
	Heading                     // h1 to h6
	Emphasis                    // makes its text stand out
	Phrase                      // inline, and changes nothing about its text
	Unseen                      // its content is not shown as text
	Linking                     // bears on where the page leads
	rawText                     // its content is not markup
	special                     // an inline element's end tag does not close it
	closesP                     // its start tag ends an open paragraph
	boundary                    // end tags within it, but a table's, close nothing outside it
	tablePart
)

// Element is a kind of HTML element. Those that are not in the table share one, whose Atom is 0.
type Element struct {
	Atom   atom.Atom
	Traits Traits
	index  uint8
	length uint8
	key    uint64
}

// Is reports whether the element has any of the traits.
func (e *Element) Is(traits Traits) bool { return e.Traits&traits != 0 }

const flow = Block | special | closesP

var elementTraits = []struct {
	traits Traits
	names  string
}{
	{flow, "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure " +
		"footer form header hgroup li listing main menu nav ol p pre search section summary ul"},
	{flow | Heading, "h1 h2 h3 h4 h5 h6"},
	{flow | Void, "hr"},
	{flow | rawText, "plaintext xmp"},
	{flow | boundary | tablePart, "table"},
	{Block | special | tablePart, "tbody tfoot thead tr"},
	{Block | special | tablePart | boundary, "caption td th"},
	{Block | special | boundary, "marquee object applet"},
	{Block | special, "button select"},
	{Block, "legend optgroup option frameset text"},
	{Block | Void, "br"},
	{Void, "basefont col embed img image input keygen param source track wbr"},
	{Void | Linking, "area base frame link meta"},
	{Emphasis, "b dfn em i strong"},
	{Phrase, "abbr acronym bdi bdo big cite code del font ins kbd mark nobr q s samp small span strike sub sup time tt u var"},
	{Unseen | rawText, "noembed script style textarea title"},
	{Unseen | rawText | Linking, "iframe"},
	{Unseen | special | boundary | Linking, "template"},
	{Unseen | special, "noframes"},
	{Unseen, "annotation audio canvas datalist desc rp rt video"},
	{special | Linking, "noscript"},
	{Linking, "a"},
	{0, "body head html label math svg"},
}

// Elements are found by the first eight bytes of their name, in an open-addressed table.
var (
	elements     [512]Element
	otherElement Element
)

func init() {
	index := uint8(0)
	for _, group := range elementTraits {
		for name := range strings.FieldsSeq(group.names) {
			if group.traits&Heading == 0 || name == "h1" { // any heading's end tag ends any heading
				index++
			}
			key, _ := nameKey([]byte(name))
			at := slot(key)
			for elements[at].key != 0 {
				at = (at + 1) % len(elements)
			}
			elements[at] = Element{atom.Lookup([]byte(name)), group.traits, index, uint8(len(name)), key}
		}
	}
	indexKinds()
}

func slot(key uint64) int { return int(key * 0x9e3779b97f4a7c15 >> 55) }

// nameKey reads the tag name that starts b, and gives its length and its first bytes in lower case.
func nameKey(b []byte) (key uint64, length int) {
	for length < len(b) && class[b[length]]&endsName == 0 {
		if length < 8 {
			key |= uint64(b[length]|0x20) << (8 * length)
		}
		length++
	}
	return key, length
}

// shortNameKey is nameKey without a loop, for a name of up to seven letters. For any other the length is 0.
func shortNameKey(b []byte) (key uint64, length int) {
	const ones = 0x0101010101010101
	if len(b) < 8 {
		return 0, 0
	}
	word := binary.LittleEndian.Uint64(b)
	length = bits.TrailingZeros64(^word&(0x40*ones)) / 8 & 7 // every letter has this bit, and nothing that ends a name
	if class[b[length]]&endsName == 0 {
		return 0, 0
	}
	return (word | 0x20*ones) & (1<<(8*length) - 1), length
}

// lookup gives the element whose name starts b, and the name's length.
func lookup(b []byte) (*Element, int) {
	key, length := shortNameKey(b)
	if length == 0 {
		key, length = nameKey(b)
	}
	for at := slot(key); elements[at].key != 0; at = (at + 1) % len(elements) {
		if e := &elements[at]; e.key == key && int(e.length) == length && (length <= 8 || Equal(b[:length], e.Atom.String())) {
			return e, length
		}
	}
	return &otherElement, length
}
