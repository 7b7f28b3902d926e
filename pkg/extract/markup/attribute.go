package markup

import "bytes"

const (
	space = 1 << iota
	endsName
	endsKey
	endsValue
)

const anyEnd = endsName | endsKey | endsValue

var class = [256]uint8{
	' ': space | anyEnd, '\t': space | anyEnd, '\n': space | anyEnd, '\r': space | anyEnd, '\f': space | anyEnd,
	'>': anyEnd, '/': endsName | endsKey, '=': endsKey,
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isAlphanumeric(c byte) bool { return isLetter(c) || c-'0' < 10 }

// Equal reports whether b is the lower-case word, in either case.
func Equal(b []byte, word string) bool {
	if len(b) != len(word) {
		return false
	}
	for i, c := range b {
		if c != word[i] && (!isLetter(c) || c|0x20 != word[i]) {
			return false
		}
	}
	return true
}

// NextAttribute reads the first attribute of a tag's data. The name is empty if
// there is none; the value still holds its character references.
func NextAttribute(b []byte) (name, value, rest []byte) {
	i := 0
	for i < len(b) && (class[b[i]]&space != 0 || b[i] == '/') {
		i++
	}
	if i == len(b) || b[i] == '>' {
		return nil, nil, b[i:]
	}
	start := i
	for i++; i < len(b) && class[b[i]]&endsKey == 0; {
		i++
	}
	name = b[start:i]
	if i = skipSpace(b, i); i == len(b) || b[i] != '=' {
		return name, b[i:i], b[i:]
	}
	if i = skipSpace(b, i+1); i < len(b) && (b[i] == '"' || b[i] == '\'') {
		length := bytes.IndexByte(b[i+1:], b[i])
		if length < 0 {
			return name, b[i+1:], nil
		}
		return name, b[i+1 : i+1+length], b[i+2+length:]
	}
	for start = i; i < len(b) && class[b[i]]&endsValue == 0; {
		i++
	}
	return name, b[start:i], b[i:]
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && class[b[i]]&space != 0 {
		i++
	}
	return i
}

// Attributes are those of a tag that reading a page depends on. One that is
// absent is nil; values still hold their character references.
type Attributes struct {
	ID, Class, Role, Style, Hidden, Lang []byte
	Href, Src, Rel, Alt, Label           []byte // Label is title or aria-label
	Name, Content, HTTPEquiv             []byte // Name is name, property or itemprop
}

// Read replaces the attributes by those of a start tag. Of two with one name the first counts.
func (a *Attributes) Read(t *Token) {
	*a = Attributes{}
	for rest := t.Data; len(rest) > 1; {
		var name, value []byte
		if name, value, rest = NextAttribute(rest); name == nil {
			return
		}
		field := a.field(name)
		if field == nil && name[0] <= 'Z' {
			field = a.field(bytes.ToLower(name))
		}
		if field != nil && *field == nil {
			*field = value
		}
	}
}

func (a *Attributes) field(name []byte) *[]byte {
	switch string(name) {
	case "id":
		return &a.ID
	case "class":
		return &a.Class
	case "role":
		return &a.Role
	case "style":
		return &a.Style
	case "hidden":
		return &a.Hidden
	case "lang", "xml:lang":
		return &a.Lang
	case "href":
		return &a.Href
	case "src":
		return &a.Src
	case "rel":
		return &a.Rel
	case "alt":
		return &a.Alt
	case "title", "aria-label":
		return &a.Label
	case "name", "property", "itemprop":
		return &a.Name
	case "content":
		return &a.Content
	case "http-equiv":
		return &a.HTTPEquiv
	}
	return nil
}

// HasWord reports whether a list separated by white space holds the lower-case word.
func HasWord(list []byte, word string) bool {
	for field := range bytes.FieldsSeq(list) {
		if Equal(field, word) {
			return true
		}
	}
	return false
}
