package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"webindex/pkg/session"
)

func tags(next func(*Token) bool) (list []string) {
	var t Token
	for next(&t) {
		switch t.Kind {
		case Comment:
			if len(t.Data) > 2 { // a document may end within "<!"
				list = append(list, fmt.Sprintf("%d %s", t.Offset, t.Data))
			}
		case StartTag, EndTag:
			list = append(list, fmt.Sprintf("%d %d %s|%s %t", t.Offset, t.Kind, t.Name, t.Data, t.Kind == StartTag && t.Closed))
		}
	}
	return list
}

func linking(next func(*Token) bool) func(*Token) bool {
	return func(t *Token) bool {
		for next(t) {
			if t.Kind == Comment || t.Kind >= StartTag && t.Is(Linking|rawText) && (t.Kind == StartTag || t.Atom != atom.A) {
				return true
			}
		}
		return false
	}
}

// compare holds the Skimmer to the Tokenizer, and attributes and references to x/net/html's own.
func compare(fail func(string, ...any), source string, syntax Syntax) {
	var z Tokenizer
	z.Reset([]byte(source), syntax)
	skimmer := Skim([]byte(source), syntax)
	if got, want := tags(skimmer.Next), tags(z.Next); !slices.Equal(got, want) {
		fail("%q is skimmed as %q, want %q", source, got, want)
	}
	z.Reset([]byte(source), syntax)
	skimmer = Skim([]byte(source), syntax)
	if got, want := tags(linking(skimmer.NextLinking)), tags(linking(z.Next)); !slices.Equal(got, want) {
		fail("%q is skimmed for links as %q, want %q", source, got, want)
	}
	for rest := []byte(source); len(rest) > 0; rest = rest[1:] {
		got, length := shortNameKey(rest)
		if want, wantLength := nameKey(rest); length > 0 && (got != want || length != wantLength) {
			fail("the name at %q has the key %x and length %d, want %x and %d", rest, got, length, want, wantLength)
		}
	}
	if strings.ContainsAny(source, "\r\x00") {
		return // x/net/html rewrites these, and so do the writers of text and URLs
	}
	var t Token
	var u Unescaper
	for z.Reset([]byte(source), syntax); z.Next(&t); {
		if t.Kind == Text && string(u.Text(t.Data)) != html.UnescapeString(string(t.Data)) {
			fail("%q is unescaped as %q", t.Data, u.Text(t.Data))
		}
		if t.Kind != StartTag {
			continue
		}
		var got []html.Attribute
		for name, value, rest := NextAttribute(t.Data); name != nil; name, value, rest = NextAttribute(rest) {
			key := []byte(string(name))
			for i, c := range key {
				if isLetter(c) {
					key[i] |= 0x20
				}
			}
			if !slices.ContainsFunc(got, func(a html.Attribute) bool { return a.Key == string(key) }) {
				got = append(got, html.Attribute{Key: string(key), Val: string(u.Value(value))})
			}
		}
		if want := z.inner.Token().Attr; !slices.Equal(got, want) {
			fail("%q has the attributes %q, want %q", t.Data, got, want)
		}
	}
}

var pieces = append(strings.Fields(`< </ > /> / = " ' <a <A href b <script> </script> </SCRIPT <script/> <title> <title/> </title> <noscript>
	<plaintext> <blockquote> <!-- --> --!> - <! <? <!DOCTYPE <![CDATA[ ]]> &amp &amp; &copy &not ; &# x41 9 &`), " ", "\n", " b=", "<a b=", "<p b=", `">`, `"b"`, "<h1", "</a>")

func TestFastPathsAgreeWithTheTokenizer(t *testing.T) {
	session.Property(t, 10000, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 3, 20).Draw(t, "pieces"), "")
		compare(t.Fatalf, source, Syntax(rapid.Bool().Draw(t, "xml")))
	})
}

func FuzzSkimmer(f *testing.F) {
	f.Add(strings.Join(pieces, ""), false)
	f.Add(`<a href="a&amp;b" c=d/><script><!--<script></script>--></script><![CDATA[<a>]]><!-- c -->&#x41;`, true)
	f.Fuzz(func(t *testing.T, source string, xml bool) { compare(t.Fatalf, source, Syntax(xml)) })
}
