package extract

import (
	"fmt"
	"strings"
	"testing"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// hostilePages make bodies of n repeats. Each has the word "end" last.
var hostilePages = []struct{ contentType, start, repeat string }{
	{"text/html", "", "<div>"},
	{"text/html", "", "<b><i>x"},
	{"text/html", "", "<table><tr><td>"},
	{"text/html", strings.Repeat("<div><x-a>", 200), "</x-b></li></a>"},
	{"text/html", "", "<a href=%d>x"},
	{"text/html", "", "<a href=a>%d</a>"},
	{"text/html", "", "<a href=?%d><p>x</a>"},
	{"text/html", "<base href=/" + strings.Repeat("a", 500) + "/>", "<a href=?%d>"},
	{"text/html", "", "<h2 id=a>x</h2>"},
	{"text/html", "", "<header><h1>x</h1></header>y"},
	{"text/html", "<main>", "<footer>x"},
	{"text/html", "", "<p class=nav%d>x"},
	{"text/html", "", "<script><!--</script>"},
	{"text/html", "", "<meta name=date content=%d>"},
	{"text/html", "", "&a%d;"},
	{"text/html", "<p", " a%d"},
	{"text/html", "<p" + strings.Repeat(" a", 150_000) + ">", "<p a>"},
	{"text/html", hostile("<p", " a%d", 20_000), "<p a>"},
	{"text/plain", "", "a\n===\n\n"},
	{"text/markdown", "", ">"},
	{"text/markdown", "", "- "},
	{"text/markdown", "", "[a]("},
	{"text/markdown", "", "[a](b\n"},
	{"text/markdown", "", "*a_ "},
	{"text/markdown", "", "a <"},
	{"text/markdown", "", "[a%d]: b\n"},
	{"text/markdown", "", "|a\n|-\n"},
	{"text/markdown", strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + "\n", "x\n"},
}

func hostile(start, repeat string, n int) string {
	var b strings.Builder
	b.WriteString(start)
	for i := range n {
		b.WriteString(strings.ReplaceAll(repeat, "%d", fmt.Sprint(i)))
	}
	return b.String() + ">" + strings.Repeat("</footer>", 600) + " end"
}

func TestHostilePagesAreReadToTheirEnd(t *testing.T) {
	for _, p := range hostilePages {
		if _, text := readBody(t, p.contentType, hostile(p.start, p.repeat, 2*markup.MaxDepth)); !strings.HasSuffix(text.Body, "end") {
			t.Errorf("%q: got %.100q", p.repeat, text.Body)
		}
	}
}

func TestLimits(t *testing.T) {
	record, _ := readBody(t, "text/html", strings.Repeat("<a href=#>", maxLinks-1)+"<a href=last><a href=more>")
	if len(record.Links) != 1 || !strings.Contains(record.Reason, "links") {
		t.Errorf("got %d links and the reason %q", len(record.Links), record.Reason)
	}
	_, long := readBody(t, "text/markdown", strings.Repeat("a", maxMarkdown)+" *b* <!-- exclude_index_start //--> secret")
	if !strings.HasSuffix(long.Body, "a *b*") {
		t.Errorf("long Markdown ends in %q", long.Body[max(0, len(long.Body)-40):])
	}
	settings := site.Settings{ExcludeSelectors: []site.Selector{".secret"}}
	record, text := new(checker).check(t, respond("text/html", strings.Repeat("<!>", maxSelectorNodes+2)+"<p class=secret>a"), settings)
	if record.Outcome != page.File || !strings.Contains(record.Reason, "selectors") || !text.Empty() {
		t.Errorf("got %+v and %+v", record, text)
	}
}

// BenchmarkHostile shows that ten times the input costs about ten times as much.
func BenchmarkHostile(b *testing.B) {
	for i, p := range hostilePages {
		for _, n := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(i, p.repeat, "/", n), func(b *testing.B) {
				response := respond(p.contentType, hostile(p.start, p.repeat, n))
				b.ReportAllocs()
				for b.Loop() {
					new(Finder).Find(response, &site.Settings{})
					must(b, NewReader(nil).Read(b.Context(), response, new(page.Record), new(page.Text)))
				}
			})
		}
	}
}
