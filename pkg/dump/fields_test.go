package dump

import (
	"bufio"
	"net/textproto"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/session"
)

func TestFieldsAgreeWithTextproto(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\r\nWARC-Type:", "\r\nwarc-type: ", "\nA: ", "\r\n ", "\r\n\t", "\r\n", "b", ":", " ", "é"})
	session.Property(t, 2000, func(t *rapid.T) {
		lines := "A:" + strings.Join(rapid.SliceOfN(pieces, 0, 10).Draw(t, "pieces"), "") + "\r\n\r\n"
		want, err := textproto.NewReader(bufio.NewReader(strings.NewReader(lines))).ReadMIMEHeader()
		if err != nil {
			return
		}
		var got fields
		if !got.parse(lines) {
			t.Fatalf("%q is refused", lines)
		}
		for _, name := range []string{"A", "Warc-Type", "Absent"} {
			if value := textproto.TrimString(want.Get(name)); got.Get(name) != value {
				t.Fatalf("%s of %q is %q, want %q", name, lines, got.Get(name), value)
			}
		}
	})
}

func TestMalformedFieldsAreRefused(t *testing.T) {
	for _, lines := range []string{"", "A: b", "A: b\r\n", "A: b\r\n c", "A\r\n\r\n", ": b\r\n\r\n", " A: b\r\n\r\n"} {
		if new(fields).parse(lines) {
			t.Errorf("%q is accepted", lines)
		}
	}
}
