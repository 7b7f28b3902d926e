package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type toolInput struct {
	Query  string `json:"query,omitempty"`
	URL    string `json:"url,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

// connect gives a way to call a tool, which gives its answer as JSON or its failure after "error: ".
func connect(t *testing.T, transport mcp.Transport) func(tool string, input toolInput) string {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return func(tool string, input toolInput) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
		if err != nil {
			t.Fatal(err)
		} else if result.IsError {
			return "error: " + result.Content[0].(*mcp.TextContent).Text
		}
		answer, _ := json.Marshal(result.StructuredContent)
		return string(answer)
	}
}

func TestMCP(t *testing.T) {
	in := crawled(t)
	var long strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&long, "été%d ", i)
	}
	in.write(filepath.Join(in.files, "docs", "notes.txt"), long.String()+"finis")
	in.run("arcontrol", "--force")
	in.configure("collection.inside.sites = ['$staff']")
	s := in.serve()
	for _, transports := range [][2]mcp.Transport{
		{&mcp.StreamableClientTransport{Endpoint: s.url + "mcp"}, &mcp.StreamableClientTransport{Endpoint: s.url + "c/inside/mcp"}},
		{&mcp.CommandTransport{Command: in.command("search", "--mcp")}, &mcp.CommandTransport{Command: in.command("search", "--mcp", "--collection", "inside")}},
	} {
		call, inside := connect(t, transports[0]), connect(t, transports[1])
		lamp, staff := in.expand("$docs/v2/lamp.html"), toolInput{URL: in.urls["staff"]}
		wantIn(t, call("search", toolInput{Query: "spare bulbs"}), `"link":"`+lamp+`#spare-bulbs"`, `"title":"Electric lamps"`)
		wantIn(t, call("read_page", toolInput{URL: lamp}), "the cable was laid", "away from the damp")
		wantIn(t, call("read_page", toolInput{URL: lamp + "#spare-bulbs"}), `"text":"Spare bulbs\nKeep two`)
		wantIn(t, call("read_page", toolInput{URL: in.expand("$docs/notes.txt")}), `"next_offset":40000`)
		wantIn(t, call("read_page", toolInput{URL: in.expand("$docs/notes.txt"), Offset: 40000}), `été5999 finis"`)
		wantIn(t, call("read_page", toolInput{URL: lamp, Offset: 9999}), "error: offset must be")
		wantIn(t, call("search", toolInput{Query: strings.Repeat("a ", 65)}), "error: the query has more than 64 words")

		wantIn(t, call("search", toolInput{Query: "zanzibarite"}), `"total":0`)
		wantIn(t, call("read_page", staff), "error: no such page")
		wantIn(t, inside("search", toolInput{Query: "zanzibarite"}), `"total":2`)
		wantIn(t, inside("read_page", staff), "zanzibarite")
	}
}
