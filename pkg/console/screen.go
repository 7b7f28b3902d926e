package console

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

// A view answers one request with a screen.
type view func(*http.Request) (*screen, error)

// screen is a page to show or, after an action, the way to the next.
type screen struct {
	template string
	next     string // relative to the console's base

	Title   string
	Section string // the menu's entry
	Base    string
	Notice  string // what the last action did
	Problem string // what was wrong with the form that is shown again
	Live    int    // seconds until the page's live parts are fetched again; 0 for never

	Site *operate.Details // on a site's pages
	Tab  string
	Data any // what the template of this name takes
}

// then ends an action: the browser goes to the next page, and shows the notice there.
func then(next, format string, args ...any) (*screen, error) {
	return &screen{next: "./" + next, Notice: fmt.Sprintf(format, args...)}, nil
}

// after is then, unless the action failed.
func after(err error, next, format string, args ...any) (*screen, error) {
	if err != nil {
		return nil, err
	}
	return then(next, format, args...)
}

// again shows a form once more if err is the operator's mistake.
func again(form *screen, err error) (*screen, error) {
	if _, ok := errors.AsType[operate.Mistake](err); !ok {
		return nil, err
	}
	form.Problem = err.Error()
	return form, nil
}

var errNoPage = errors.New("there is no such page; the site may have been removed")

const (
	noticeCookie  = "webindex-notice"
	maxNoticeSize = 1000
)

func (c *Console) handler(v view) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			c.fail(w, http.StatusBadRequest, "Not understood", err)
			return
		}
		s, err := v(r)
		_, mistake := errors.AsType[operate.Mistake](err)
		switch {
		case errors.Is(err, errNoPage):
			c.fail(w, http.StatusNotFound, "Not found", err)
		case mistake:
			c.fail(w, http.StatusBadRequest, "Not done", err)
		case err != nil:
			c.log.Error(err.Error())
			c.fail(w, http.StatusInternalServerError, "Something went wrong", err)
		case s.next != "":
			if s.Notice != "" {
				c.log.Info(s.Notice)
				c.setCookie(w, noticeCookie, url.QueryEscape(s.Notice[:min(len(s.Notice), maxNoticeSize)]), 60)
			}
			http.Redirect(w, r, c.base+s.next, http.StatusSeeOther)
		case s.Problem != "":
			c.render(w, http.StatusBadRequest, s)
		default:
			if cookie, err := r.Cookie(noticeCookie); err == nil && r.Header.Get("X-Live") == "" {
				s.Notice, _ = url.QueryUnescape(cookie.Value)
				c.setCookie(w, noticeCookie, "", -1)
			}
			c.render(w, http.StatusOK, s)
		}
	})
}

func (c *Console) fail(w http.ResponseWriter, status int, title string, err error) {
	c.render(w, status, &screen{template: "failure", Title: title, Problem: err.Error()})
}

func (c *Console) render(w http.ResponseWriter, status int, s *screen) {
	if status != http.StatusUnauthorized {
		s.Base = c.base
	}
	s.Notice, s.Problem = program.Printable(s.Notice), program.Printable(s.Problem)
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, s.template+".html", s); err != nil {
		c.log.Error(err.Error())
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = out.WriteTo(w) // fails only if the browser has gone
}
