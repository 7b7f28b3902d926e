package pdf

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"webindex/pkg/extract"
)

// document is one file in an instance of PDFium.
type document struct {
	pdfium.Pdfium
	ref       references.FPDF_DOCUMENT
	progress  func() // called after each page
	bookmarks int
}

func (d *document) read(body []byte) (p extract.Printed, err error) {
	opened, err := d.OpenDocument(&requests.OpenDocument{File: &body})
	if err != nil {
		return p, err
	}
	d.ref = opened.Document
	count, err := d.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.ref})
	if err != nil {
		return p, err
	}
	var lost error
	size := 0
	for i := 0; i < min(count.PageCount, maxPages) && size < maxText; i++ {
		text, err := d.pageText(i)
		if errors.Is(err, pdfiumerrors.ErrPage) {
			lost = err
		} else if err != nil {
			return p, err
		}
		p.Pages, size = append(p.Pages, text), size+len(text)
		d.progress()
	}
	if size == 0 && lost != nil {
		return p, lost
	}

	// What follows is optional: a file is read without whatever of it is missing or damaged.
	if p.Title = d.property("Title"); mereFileName.MatchString(p.Title) {
		p.Title = ""
	}
	p.Subject, p.Keywords = d.property("Subject"), d.property("Keywords")
	p.Modified = parseDate(cmp.Or(d.property("ModDate"), d.property("CreationDate")))
	if stated, err := d.FPDFCatalog_GetLanguage(&requests.FPDFCatalog_GetLanguage{Document: d.ref}); err == nil {
		p.Language = stated.Language
	}
	p.Outline = d.outline(nil, nil, 1)
	slices.SortStableFunc(p.Outline, func(a, b extract.Bookmark) int { return cmp.Compare(a.Page, b.Page) })
	return p, nil
}

// Programs put these where the author gave no title.
var mereFileName = regexp.MustCompile(`(?i)^\s*untitled[\s\d-]*$|\.(?:docx?|dvi|indd|odt|pdf|pptx?|ps|qxd|rtf|tex|xlsx?)$`)

// PDFium puts U+FFFE for the hyphen of a word that it has joined across two lines.
var tidy = strings.NewReplacer("\ufffe", "", "\ufb00", "ff", "\ufb01", "fi", "\ufb02", "fl", "\ufb03", "ffi", "\ufb04", "ffl")

var dotLeader = regexp.MustCompile(`\.(?: ?\.){4,}`)

func (d *document) pageText(index int) (string, error) {
	page, err := d.FPDFText_LoadPage(&requests.FPDFText_LoadPage{
		Page: requests.Page{ByIndex: &requests.PageByIndex{Document: d.ref, Index: index}},
	})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = d.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page.TextPage}) }()
	chars, err := d.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	text, err := d.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: page.TextPage, Count: chars.Count})
	if err != nil {
		return "", err
	}
	return dotLeader.ReplaceAllLiteralString(tidy.Replace(text.Text), " "), nil
}

func (d *document) property(name string) string {
	value, err := d.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.ref, Tag: name})
	if err != nil {
		return ""
	}
	return value.Value
}

// outline adds the bookmarks below parent. The library's own walk never ends on an outline with a cycle.
func (d *document) outline(list []extract.Bookmark, parent *references.FPDF_BOOKMARK, level int) []extract.Bookmark {
	const deepest = 6
	first, err := d.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: d.ref, Bookmark: parent})
	if err != nil {
		return list
	}
	for mark := first.Bookmark; mark != nil && d.bookmarks < maxBookmarks; {
		d.bookmarks++
		if title, err := d.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: *mark}); err == nil {
			if page := d.pageOf(*mark); page >= 0 {
				list = append(list, extract.Bookmark{Title: strings.Clone(title.Title[:min(len(title.Title), 1000)]), Page: page, Level: level})
			}
		}
		if level < deepest {
			list = d.outline(list, mark, level+1)
		}
		next, err := d.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: d.ref, Bookmark: *mark})
		if err != nil {
			break
		}
		mark = next.Bookmark
	}
	return list
}

func (d *document) pageOf(mark references.FPDF_BOOKMARK) int {
	dest, err := d.FPDFBookmark_GetDest(&requests.FPDFBookmark_GetDest{Document: d.ref, Bookmark: mark})
	if err != nil || dest.Dest == nil {
		return -1
	}
	page, err := d.FPDFDest_GetDestPageIndex(&requests.FPDFDest_GetDestPageIndex{Document: d.ref, Dest: *dest.Dest})
	if err != nil {
		return -1
	}
	return page.Index
}

// parseDate reads D:20240131120000+01'00', of which any tail may be missing; else it gives zero.
func parseDate(text string) time.Time {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "D:"), "'", "")
	for _, layout := range []string{"20060102150405Z0700", "20060102150405", "20060102", "2006"} {
		if t, err := time.Parse(layout, text[:min(len(text), len(layout))]); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
