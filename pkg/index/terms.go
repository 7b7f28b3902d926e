package index

import (
	"strings"

	"webindex/pkg/analysis"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// An entry of a dictionary is a term, a zero byte, and a kind:
//
//	00 to 1F      a word on pages with that analysis.Stemmer; 00 where none applies, and for a Key
//	40            a part of a word; a page's posting has only its first position, and a count of 1
//	80 to 9F FORM no postings: the term is the stem of a word, by that stemmer; FORM
//	              is a byte that counts the first bytes that they share, then the rest of the word
//
// So one seek finds a word in every language, its use as a part, and, if it is a stem, its forms.
const (
	partKind = 0x40
	stemKind = 0x80
)

func appendEntry[T ~string | ~[]byte](b []byte, term T, kind byte) []byte {
	return append(append(b, term...), 0, kind)
}

func appendStemEntry(b []byte, stem string, stemmer analysis.Stemmer, word []byte) []byte {
	shared := 0
	for shared < min(len(stem), len(word)) && stem[shared] == word[shared] {
		shared++
	}
	return append(append(appendEntry(b, stem, stemKind|byte(stemmer)), byte(shared)), word[shared:]...)
}

// formOf gives the word that a stem's entry leads to.
func formOf(stem, form []byte) string {
	if len(form) == 0 {
		return ""
	}
	return string(stem[:min(len(stem), int(form[0]))]) + string(form[1:])
}

// Key is a term that is no word, and has no positions: a fact that pages can be looked up by.
// Its first byte, which sorts below any word's, tells which.
type Key string

const firstWordByte = ' '

// EveryPage is a key of all pages.
const EveryPage Key = "\x01"

// TypeKey is a key of the pages of a type.
func TypeKey(t page.Type) Key { return "\x02" + Key(t) }

// LanguageKey is a key of the pages in a language.
func LanguageKey(language page.Language) Key { return "\x03" + Key(language) }

// DomainKey is a key of the pages on a host or below it, on any port.
func DomainKey(domain string) Key { return "\x04" + Key(strings.TrimPrefix(domain, "www.")) }

// FolderKey is a key of the pages in a folder, at most MaxFolderDepth deep, or in its http, https and www twins.
func FolderKey(folder site.URL) Key { return "\x05" + Key(folder.TwinHost()+folder.Path()) }

// MaxFolderDepth is how many slashes the path of a folder with a key may have.
const MaxFolderDepth = 8

// URLKey is the key of one page and its twins. A URL's prefix gives a prefix of the key.
func URLKey(u site.URL) Key { return "\x06" + Key(u.TwinHost()+u.Target()) }

// NameKey is a key of the pages with a title, heading or link of that name. Its postings' Marks tell which.
func NameKey(name analysis.Name) Key { return hashKey(7, uint64(name)) }

// TwinKey is a key of the pages with that Fingerprint.
func TwinKey(fingerprint uint64) Key { return hashKey(8, fingerprint) }

// hashKey keeps 42 bits of the hash, in bytes that are never zero.
func hashKey(first byte, hash uint64) Key {
	key := [7]byte{first}
	for i := 1; i < len(key); i++ {
		key[i] = byte(hash>>(64-7*i)) | 0x80
	}
	return Key(key[:])
}

// keysOf lists the keys that a page has by its address and kind.
func keysOf(keys []Key, doc *Document) []Key {
	keys = append(keys, TypeKey(doc.Type), LanguageKey(doc.Text.Language), URLKey(doc.URL))
	_, numeric := doc.URL.Addr()
	for domain, more := doc.URL.Hostname(), true; more; _, domain, more = strings.Cut(domain, ".") {
		if keys = append(keys, DomainKey(domain)); numeric {
			break
		}
	}
	path, depth := doc.URL.Path(), 0
	for at := 0; at < len(path) && depth < MaxFolderDepth; at++ {
		if path[at] == '/' {
			keys, depth = append(keys, FolderKey(doc.URL.WithTarget(path[:at+1]))), depth+1
		}
	}
	return keys
}

// Field is where on a page a term stands. The numbers are stored.
type Field uint8

// The fields. Marks count those before Body.
const (
	Lead     Field = iota // the first word of a block that is no sentence
	Term                  // a <dt>, up to its parameters
	Emphasis              // bold or italic
	Heading               // h2 to h6
	Title
	URL
	Meta     // the description or the keywords
	Headline // h1
	Body
	OwnLink // the text of a link on the page
)

// Marks say where a term stands on one page. The lowest 3 bits are the share of
// its occurrences that are in OwnLink, in sevenths; then each field before Body has 2 bits for its count.
type Marks uint32

const (
	shareBits = 3
	// MaxFieldCount is where a field's count stops.
	MaxFieldCount = 3
	// WholeShare is the LinkShare of a term that stands only in the page's own links.
	WholeShare = 1<<shareBits - 1

	allMarks = Marks(1)<<(shareBits+2*Body) - 1
)

// LinkShare is from 0 to WholeShare.
func (m Marks) LinkShare() uint32 { return uint32(m) & WholeShare }

// Counts are the counts of all fields, 2 bits each, that of Lead lowest.
func (m Marks) Counts() uint16 { return uint16(m >> shareBits) }

// Count is how often the term stands in a field before Body.
func (m Marks) Count(f Field) int { return int(m.Counts()>>(2*f)) & MaxFieldCount }

func (m Marks) with(f Field) Marks {
	if m.Count(f) == MaxFieldCount {
		return m
	}
	return m + 1<<(shareBits+2*f)
}
