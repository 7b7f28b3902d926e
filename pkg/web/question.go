package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/catalog"
	"webindex/pkg/page"
	"webindex/pkg/query"
)

const (
	defaultHits = 10
	maxSites    = 64 // site filters in one request
)

// refusal is a request that is malformed or past a limit, in words for the person who made it.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) Unwrap() error   { return query.ErrRequest }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// CheckRequest refuses a request past the limits on length, words, filters and depth.
func CheckRequest(request query.Request) error {
	switch {
	case len(request.Text) > query.MaxLength:
		return refusef("the query is longer than %d bytes; shorten it", query.MaxLength)
	case len(strings.Fields(request.Text)) > query.MaxWords:
		return refusef("the query has more than %d words; keep the ones that matter", query.MaxWords)
	case len(request.Sites) > maxSites:
		return refusef("there are more than %d site filters; use a collection", maxSites)
	case request.Limit < 1 || request.Offset < 0:
		return refusef("n must be 1 or more, and offset 0 or more")
	case request.Limit > query.MaxDepth || request.Offset > query.MaxDepth-request.Limit:
		return refusef("only the first %d results can be shown; narrow the search", query.MaxDepth)
	}
	return nil
}

// parameters are those of a request's URL. They remember their first fault.
type parameters struct {
	url.Values
	err error
}

func parametersOf(r *http.Request) *parameters {
	// People type semicolons into addresses, and net/url would drop the whole parameter.
	values, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		err = refusef("the address has a %% that starts no escape; write it as %%25")
	}
	return &parameters{values, err}
}

func (p *parameters) number(name string, otherwise int) int {
	if p.Get(name) == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(p.Get(name), 10, 20)
	if err != nil {
		p.err = refusef("%s must be a whole number up to %d", name, query.MaxDepth)
	}
	return int(n)
}

func (p *parameters) flag(name string) bool {
	on, _ := strconv.ParseBool(p.Get(name))
	return on
}

// request reads what every way of searching shares.
func (p *parameters) request(portal *Portal) query.Request {
	return query.Request{
		Text:     strings.ToValidUTF8(p.Get("q"), "\ufffd"),
		Limit:    defaultHits,
		Sites:    slices.DeleteFunc(slices.Clone(p.Values["site"]), func(s string) bool { return strings.TrimSpace(s) == "" }),
		Type:     page.Type(strings.ToLower(p.Get("type"))),
		Language: page.Language(strings.ToLower(p.Get("lang"))),
		View:     portal.View,
		Prefix:   p.flag("prefix"),
	}
}

func (p *parameters) check(request query.Request) error {
	if p.err != nil {
		return p.err
	}
	return CheckRequest(request)
}

// count notes a search for the console: once, and not while it is being typed.
func (s *Server) count(request query.Request, result *Result) {
	if s.settings.CountQueries && request.Offset == 0 && (!request.Prefix || !result.unfinished()) {
		s.counter.Add(request.Text, result.Total > 0)
	}
}

// verdict gives a failure's status, and words for a visitor. What may name a file goes to the operator instead.
func (s *Server) verdict(err error) (status int, message string) {
	switch {
	case errors.Is(err, query.ErrRequest):
		return http.StatusBadRequest, strings.TrimPrefix(err.Error(), query.ErrRequest.Error()+": ")
	case errors.Is(err, errOrigin):
		return http.StatusForbidden, err.Error()
	case errors.Is(err, query.ErrNotFound):
		return http.StatusNotFound, query.ErrNotFound.Error()
	case errors.Is(err, errBusy), errors.Is(err, errTimeout), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, catalog.ErrEmpty):
		return http.StatusServiceUnavailable, nothingYet
	}
	s.warn(err)
	return http.StatusInternalServerError, "the catalog cannot be read; the server's log says why"
}
