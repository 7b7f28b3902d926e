package extract

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"webindex/pkg/session"
	"webindex/pkg/site"
)

// treeWords is the slow and obvious way to a page's words: through the standard's own tree.
func treeWords(n *html.Node, b *strings.Builder) {
	if n.Type == html.TextNode {
		b.WriteString(n.Data)
	}
	if n.Type == html.ElementNode && n.Data == "script" {
		return
	}
	if n.Type == html.ElementNode && !slices.Contains([]string{"a", "b", "i", "span"}, n.Data) {
		b.WriteByte(' ')
		defer b.WriteByte(' ')
	}
	for child := range n.ChildNodes() {
		treeWords(child, b)
	}
}

func TestTagSoupGivesTheWordsOfABrowser(t *testing.T) {
	pieces := strings.Fields(`<p> </p> <div> </div> <ul> </ul> <li> </li> <dl> <dt> <dd> </dd> <h1> </h2> <b> </b> <i> </i> <a> </a> <span> </span>
		<br> </br> <hr> <blockquote> </blockquote> <table><tr><td>c<td>d</table> <script>s</script> <!--c--> &amp; x y z x y z`)
	var c checker
	session.Property(t, 3000, func(rt *rapid.T) {
		body := "<!DOCTYPE html><body>" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 30).Draw(rt, "pieces"), "")
		tree, err := html.Parse(strings.NewReader(body))
		must(t, err)
		var want strings.Builder
		treeWords(tree, &want)
		if _, text := c.check(t, respond("text/html", body), site.Settings{}); !slices.Equal(strings.Fields(text.Body), strings.Fields(want.String())) {
			rt.Fatalf("%s gives %q, want %q", body, text.Body, want.String())
		}
	})
}

func TestWriterKeepsWordsAndSingleSpaces(t *testing.T) {
	invisible := regexp.MustCompile("[\x01\x7f\u00ad]")
	session.Property(t, 2000, func(t *rapid.T) {
		piece := rapid.StringOf(rapid.RuneFrom([]rune("aaaaaaa!~    \n\x01\x7f\u00a0\u00adé日")))
		pieces := rapid.SliceOf(piece).Draw(t, "pieces")
		var w writer
		for _, p := range pieces {
			w.write([]byte(p))
		}
		if want := strings.Join(strings.Fields(invisible.ReplaceAllString(strings.Join(pieces, ""), "")), " "); string(w.text) != want {
			t.Fatalf("got %q, want %q", w.text, want)
		}
	})
}
