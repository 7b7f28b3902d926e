package web

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/http"

	"webindex/pkg/catalog"
	"webindex/pkg/query"
)

const (
	nothingYet     = "There is nothing to search yet: no page has been crawled."
	maxSuggestions = 50
)

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	writeStatus(w, status)
	_ = json.NewEncoder(w).Encode(body) // it fails only when the client has gone
}

func writeStatus(w http.ResponseWriter, status int) {
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
}

func refuse(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, struct {
		Error string `json:"error"`
	}{message})
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	status, message := s.verdict(err)
	refuse(w, status, message)
}

// apiRequest reads a request that a page of any origin may make.
func (f *front) apiRequest(w http.ResponseWriter, r *http.Request, given *parameters) (request query.Request, err error) {
	request = given.request(f.Portal)
	request.Limit, request.Offset = given.number("n", defaultHits), given.number("offset", 0)
	if request.Within, err = f.admit(w, r); err != nil {
		return request, err
	}
	return request, given.check(request)
}

func (f *front) serveSearch(w http.ResponseWriter, r *http.Request) {
	given := parametersOf(r)
	request, err := f.apiRequest(w, r, given)
	var result *Result
	if err == nil {
		result, err = f.library.Search(r.Context(), request)
	}
	switch {
	case errors.Is(err, catalog.ErrEmpty):
		writeJSON(w, http.StatusOK, Result{Query: request.Text, Notice: nothingYet, Hits: []Hit{}})
	case err != nil:
		f.fail(w, err)
	default:
		if given.flag("count") || !given.Has("count") && !request.Prefix {
			f.count(request, result)
		}
		writeJSON(w, http.StatusOK, result)
	}
}

// serveSuggest answers in the form of OpenSearch's suggestions: the query, then its completions.
func (f *front) serveSuggest(w http.ResponseWriter, r *http.Request) {
	request, err := f.apiRequest(w, r, parametersOf(r))
	request.Limit = min(request.Limit, maxSuggestions)
	completions := []string{}
	if err == nil {
		err = f.library.consult(r.Context(), func(ctx context.Context, e *edition) error {
			found, err := e.searcher.Suggest(ctx, request)
			completions = append(completions, found...)
			return err
		})
	}
	if err != nil && !errors.Is(err, catalog.ErrEmpty) {
		f.fail(w, err)
		return
	}
	writeJSON(w, http.StatusOK, [2]any{request.Text, completions})
}

func (f *front) serveOpenSearch(w http.ResponseWriter, r *http.Request) {
	type address struct {
		Type     string `xml:"type,attr"`
		Rel      string `xml:"rel,attr"`
		Template string `xml:"template,attr"`
	}
	const mediaType = "application/opensearchdescription+xml"
	base, name := f.base(r), []rune(f.Name)
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	_, _ = w.Write([]byte(xml.Header))
	_ = xml.NewEncoder(w).Encode(struct {
		XMLName                                      xml.Name `xml:"http://a9.com/-/spec/opensearch/1.1/ OpenSearchDescription"`
		ShortName, Description, InputEncoding, Image string
		URLs                                         []address `xml:"Url"`
	}{
		ShortName: string(name[:min(len(name), 16)]), Description: f.Name, InputEncoding: "UTF-8", Image: base + "logo",
		URLs: []address{
			{"text/html", "results", base + "?q={searchTerms}"},
			{"application/x-suggestions+json", "suggestions", base + "api/suggest?q={searchTerms}"},
			{mediaType, "self", base + "opensearch.xml"},
		},
	})
}
