package extract

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// PDFReader reads a PDF; pdf.Engine.Read is one. A fault of the file is an Unreadable.
type PDFReader func(ctx context.Context, body []byte) (Printed, error)

// Unreadable says in plain words why one body cannot be read.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// Reader reads pages, reusing its buffers. It is not safe for concurrent use.
type Reader struct {
	pdf          PDFReader
	commentLinks bool
	selectors    selectors
	walker       walker
	links        linkLister
}

// NewReader makes a Reader with the default settings.
func NewReader(pdf PDFReader) *Reader {
	return &Reader{pdf: pdf, commentLinks: site.DefaultSettings().CommentLinks}
}

// Configure sets the Reader up for a site's pages.
func (r *Reader) Configure(settings site.Settings) (err error) {
	r.commentLinks = settings.CommentLinks
	r.selectors, err = compileSelectors(&settings)
	return err
}

// Read sets the record's Outcome, Type, Flags, Reason, Modified, Target and
// Links, and replaces the text; all are the caller's to keep. A body that cannot
// be read is a page.File with a reason. Read fails only when ctx ends, or when
// the PDF engine cannot start.
func (r *Reader) Read(ctx context.Context, response Response, record *page.Record, text *page.Text) error {
	w, rules := &r.walker, &r.walker.rules
	t, readable := response.typeOfBody()
	*text = page.Text{}
	record.Outcome, record.Type, record.Flags, record.Reason = page.Fetched, t, 0, ""
	record.Modified, record.Target, record.Links = time.Time{}, "", nil
	rules.begin(&response, nil, r.commentLinks, "")
	w.reset()

	var cuts []span
	var err error
	if readable {
		cuts, err = r.draft(ctx, &response, t)
	}
	var unreadable Unreadable
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !readable || errors.As(err, &unreadable):
		record.Outcome, record.Reason = page.File, string(unreadable)
	case err != nil:
		return err
	case rules.redirect != "":
		record.Outcome, record.Target, record.Reason = page.MovedTemporarily, rules.redirect, "a meta refresh"
		return nil
	default:
		if rules.canonical != response.URL {
			record.Target = rules.canonical
		}
		record.Links, record.Reason = r.links.list(w, cuts), w.limitReached()
		w.finish(cuts, text)
	}
	w.describe(&response, record, text)
	return nil
}

// draft reads a body into the walker, and gives the parts of its text to cut.
func (r *Reader) draft(ctx context.Context, response *Response, t page.Type) ([]span, error) {
	w := &r.walker
	if t == page.PDF {
		printed, err := r.pdf(ctx, response.Body)
		w.readPrinted(&printed)
		if err == nil && len(w.text) == 0 {
			err = Unreadable("the PDF holds no text, only pictures")
		}
		return nil, err
	}
	s := response.decode(t)
	if t == page.Plain {
		w.readPlain(s.text)
		w.title.set(w.titleLine(s.text), implied)
		return nil, nil
	}
	if err := r.walk(ctx, response, s); err != nil || t == page.Markdown {
		return nil, err
	}
	return w.furniture(w.title.value), nil
}

func (r *Reader) walk(ctx context.Context, response *Response, s source) error {
	selected, err := r.selectors.choose(ctx, s)
	if err != nil {
		return Unreadable(err.Error())
	}
	w := &r.walker
	w.rules.begin(response, s.legacy, r.commentLinks, "")
	if w.read(s, selected); w.rules.lateBase {
		w.rules.begin(response, s.legacy, r.commentLinks, w.rules.base)
		w.read(s, selected)
	}
	return nil
}

func (w *walker) limitReached() string {
	switch {
	case w.rules.full():
		return fmt.Sprintf("only its first %d links were read", w.rules.resolved)
	case len(w.text) > maxText-maxHeading:
		return fmt.Sprintf("only the first %d MB of its text were read", maxText>>20)
	}
	return ""
}

// describe adds what the page and its headers say about it.
func (w *walker) describe(response *Response, record *page.Record, text *page.Text) {
	if w.modified.by == 0 {
		w.modified.value, _ = http.ParseTime(response.Header.Get("Last-Modified"))
	}
	if w.modified.value.Unix() > 0 {
		record.Modified = w.modified.value
	}
	if w.adult || isAdultRating(response.Header.Get("Rating")) {
		record.Flags |= page.Adult
	}
	if w.rules.noSnippet {
		record.Flags |= page.NoSnippet
	}
	if w.frameset {
		record.Flags |= page.Frameset
	} else if w.scripts && !w.media && isPlaceholder(text.Body) && record.Outcome == page.Fetched {
		record.Flags |= page.ScriptShell
	}
	if w.rules.noIndex != "" {
		record.Flags |= page.NoIndex
		record.Reason = w.rules.noIndex
	}
	if record.Flags&(page.NoIndex|page.ScriptShell) != 0 || record.Outcome != page.Fetched {
		*text = page.Text{}
		return
	}
	w.language.set(primaryLanguage(response.Header.Get("Content-Language")), served)
	if int(w.partSize)*2 > len(w.text) {
		w.setLanguage(w.partLanguage, declared+1)
	}
	text.Title, text.Description, text.Keywords, text.Language = w.title.value, w.description.value, w.keywords.value, w.language.value
	if i := slices.IndexFunc(text.Sections, isHeading); text.Title == "" && i >= 0 {
		text.Title = w.scratch.field([]byte(text.Body[text.Sections[i].Start:text.Sections[i].HeadingEnd]), maxTitle)
	}
}

func isHeading(s page.Section) bool { return s.Level < page.TermLevel && s.HeadingEnd > s.Start }

var placeholder = regexp.MustCompile(`(?i)^(?:loading\W*|please wait\W*|.*(?:enable|requires?) javascript.*)?$`)

// isPlaceholder reports whether a body is nothing, or what a page shows until its scripts have run.
func isPlaceholder(body string) bool { return len(body) < proseLength && placeholder.MatchString(body) }
