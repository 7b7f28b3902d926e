package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"webindex/pkg/page"
)

// spell writes tokens as position:term, with a compound in [] and a part in ().
func spell(text string) string {
	var words []string
	for t := range Tokens(text) {
		format := map[Role]string{Compound: "%d:[%s]", Part: "%d:(%s)"}[t.Role]
		if format == "" {
			format = "%d:%s"
		}
		words = append(words, fmt.Sprintf(format, t.Position, t.Term(text)))
	}
	return strings.Join(words, " ")
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"Hello, world.":             "0:hello 1:world",
		"Père STRAẞE ﬁn Ｇｏ":         "0:pere 1:strasse 2:fin 3:go",
		"pe\u0300re co\u00adop":     "0:pere 1:coop",
		"a\u00a0b\u200bc—d":         "0:a 1:b 2:c 3:d",
		"İstanbul ΟΔΌΣ ёж мой":      "0:istanbul 1:οδοσ 2:еж 3:мой",
		"हिन्दी":                    "0:हिन्दी",
		"pg_stat_activity":          "0:pg_stat_activity 0:(pg) 0:(stat) 0:(activity)",
		"HashMap XMLParser URLs":    "0:hashmap 0:(hash) 0:(map) 1:xmlparser 1:(xml) 1:(parser) 2:urls",
		"__init__ sha256":           "0:__init__ 0:(init) 1:sha256",
		"os.path.join(x)":           "0:[os.path.join] 0:os 1:path 2:join 3:x",
		"C++, C# and c+d":           "0:[c++] 0:c 1:[c#] 1:c 2:and 3:c 4:d",
		".NET ASP.NET":              "0:[.net] 0:net 1:[asp.net] 1:asp 2:net 2:(.net)",
		"--force -v one--two f().g": "0:[--force] 0:force 1:[-v] 1:v 2:one 3:two 4:f 5:g",
		"3.11. DEC-0054":            "0:[3.11] 0:3 1:11 2:[dec-0054] 2:dec 3:0054",
		"the user’s don’t 'quoted'": "0:the 1:user 2:[don't] 2:don 3:t 4:quoted",
		"東京都のGo":                    "0:東 0:東京 1:京 1:京都 2:都 2:都の 3:の 4:go",
		"ｶﾞｽ \u1112\u1161\u11ab글":   "0:ガ 0:ガス 1:ス 2:한 2:한글 3:글",
		"... -- ++ # ''":            "",
	} {
		if got := spell(text); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestFoldAgreesWithTheSlowWay(t *testing.T) {
	for r := range rune(0xD800) {
		if word := "é" + string(r) + "и"; Fold(word) != foldSlowly(word) {
			t.Errorf("%U folds to %q, not %q", r, Fold(word), foldSlowly(word))
		}
	}
}

func TestStems(t *testing.T) {
	for language, forms := range map[page.Language]string{
		"": "running runs", "de": "Häuser Haus", "fr": "développées développer", "es": "configuración configuraciones",
		"pt": "configuração configurações", "ru": "книгами книга", "nb": "bilene bil",
	} {
		stemmer := StemmerFor(language)
		first, second, _ := strings.Cut(Fold(forms), " ")
		if !stemmer.Applies(first) || stemmer.Stem(first) != stemmer.Stem(second) {
			t.Errorf("%q: %s has the stem %q, but %s %q", language, first, stemmer.Stem(first), second, stemmer.Stem(second))
		}
	}
	if StemmerFor("ja") != NoStemmer || English.Applies("utf8") || English.Applies("книга") {
		t.Error("a stemmer applies outside its language")
	}
}

func TestLabels(t *testing.T) {
	for heading, want := range map[string]string{
		"9.2. Comparison":                 "Comparison",
		"Chapter 30. Reliability":         "Reliability",
		"2024 results":                    "2024 results",
		"json — JSON encoder | Manual":    "json — JSON encoder | Manual/json/JSON encoder/Manual",
		"class zipfile.ZipFile(file, *r)": "class zipfile.ZipFile(file, *r)/class zipfile.ZipFile/zipfile.ZipFile",
	} {
		if got := strings.Join(slices.Collect(Labels(heading)), "/"); got != want {
			t.Errorf("%q: got %q, want %q", heading, got, want)
		}
	}
	if list := NewStoplist("The, Über", "of"); list.String() != "of the uber" || list.Name("The Types of Locks") != list.Name("type lock") {
		t.Errorf("the stoplist %q is misread, or counts in names", list)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("os.path.Join(--force) C++ l’État ｶﾞ東京 e\u0301 a..b _ \xff")
	f.Add(strings.Repeat("語", 1000))
	f.Add("one two " + strings.Repeat("x", 2*maxSpan+9) + " f().g three. " + strings.Repeat("a bc, ", 500))
	f.Fuzz(func(t *testing.T, text string) {
		next := 0
		for token := range Tokens(text) {
			term := token.Term(text)
			if strings.Contains(term, "\x00") || utf8.ValidString(text) && !utf8.ValidString(term) {
				t.Fatalf("bad term %q", term)
			}
			if appended := string(token.AppendTerm([]byte("a "), text)); appended != "a "+term {
				t.Fatalf("%q is appended as %q", term, appended)
			}
			if token.Role == Word || token.Role == Character {
				if at := Offset(text, token.Position); token.Position != next || at > token.Start || at < token.Start-2 {
					t.Fatalf("%+v should be at position %d; Offset gives %d", token, next, at)
				}
				next++
			}
			if English.Applies(term) {
				English.Stem(term)
			}
		}
		for range Labels(text) {
		}
	})
}
