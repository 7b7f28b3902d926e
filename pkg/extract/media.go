package extract

import (
	"bytes"
	"net/http"
	"path"
	"strings"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

const xhtmlMedia = "application/xhtml+xml"

var typeByMedia = map[string]page.Type{
	"text/html": page.HTML, xhtmlMedia: page.HTML,
	"text/markdown": page.Markdown, "text/x-markdown": page.Markdown, "text/x-web-markdown": page.Markdown,
	"application/pdf": page.PDF, "application/x-pdf": page.PDF,
}

var typeByExtension = map[page.Type]page.Type{
	"html": page.HTML, "htm": page.HTML, "xhtml": page.HTML, "xht": page.HTML, "shtml": page.HTML,
	"txt": page.Plain, "text": page.Plain, "md": page.Markdown, "markdown": page.Markdown, "pdf": page.PDF,
}

// Extensions of files that are not read, even where the server calls them text or nothing.
var fileExtensions = wordSet[page.Type](`7z aac apk avi avif bin bmp bz2 class css deb dll dmg doc docx dvi eot eps epub exe
	flac gif gz ico img iso jar jpeg jpg js m4a m4v mkv mov mp3 mp4 mpeg mpg msi odp ods odt ogg ogv opus otf png ppt pptx ps
	rar rpm so svg tar tgz tif tiff ttf wasm wav webm webp whl wmv woff woff2 xls xlsx xz zip zst`)

// Extensions of programs, which say nothing of what they answer with.
var programExtensions = wordSet[page.Type]("php asp aspx ashx jsp cgi cfm do action")

// Media types that servers give to files which they do not know.
var vagueMedia = wordSet[string](`application/octet-stream binary/octet-stream application/download application/x-download
	application/force-download application/binary application/unknown unknown/unknown`)

func wordSet[T ~string](words string) map[T]bool {
	set := map[T]bool{}
	for word := range strings.FieldsSeq(words) {
		set[T(word)] = true
	}
	return set
}

// TypeOf decides, from a URL and its Content-Type header, the type of a file
// and whether its body is worth fetching. Given no header it judges by the URL
// alone, and then only the extensions of pictures, archives and the like are
// not readable. The type of a file that nothing identifies is "".
func TypeOf(u site.URL, contentType string) (t page.Type, readable bool) {
	media, extension := mediaOf(contentType), extensionOf(u)
	if t, ok := typeByMedia[media]; ok {
		return t, true
	}
	named, known := typeByExtension[extension]
	switch {
	case media == "text/plain" && !fileExtensions[extension]:
		if named == page.Markdown || named == page.PDF {
			return named, true
		}
		return page.Plain, true
	case known && (media == "" || vagueMedia[media]), named == page.HTML && strings.HasSuffix(media, "/xml"):
		return named, true
	case media == "" && !fileExtensions[extension]:
		return page.HTML, true
	case vagueMedia[media] || extension != "" && !known:
		return extension, false
	}
	_, subtype, _ := strings.Cut(media, "/")
	subtype, _, _ = strings.Cut(strings.TrimPrefix(subtype, "x-"), "+")
	return asType(subtype), false
}

func mediaOf(contentType string) string {
	if end := strings.IndexAny(contentType, ";,"); end >= 0 {
		contentType = contentType[:end]
	}
	if !strings.Contains(contentType, "/") {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(contentType))
}

func extensionOf(u site.URL) page.Type {
	extension := asType(strings.TrimPrefix(path.Ext(u.Path()), "."))
	if programExtensions[extension] {
		return ""
	}
	return extension
}

// asType admits short words with a letter in them, so not the 11 of /v3.11.
func asType(word string) page.Type {
	word = strings.ToLower(word)
	const digits = "0123456789"
	if len(word) > 10 || strings.Trim(word, digits) == "" || strings.Trim(word, digits+"abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	return page.Type(word)
}

// typeOfBody is TypeOf once the body can be seen, which may belie the header.
func (r *Response) typeOfBody() (t page.Type, readable bool) {
	contentType := r.Header.Get("Content-Type")
	t, readable = TypeOf(r.URL, contentType)
	if !readable || len(r.Body) == 0 {
		return t, readable
	}
	if bytes.HasPrefix(r.Body, []byte("%PDF-")) {
		return page.PDF, true
	}
	media := mediaOf(contentType)
	if t == page.PDF || typeByMedia[media] == page.HTML || strings.Contains(strings.ToLower(contentType), "utf-16") {
		return t, true
	}
	// Control characters alone do not make a text binary: old ones overstrike and ring the bell.
	sniffed, start := mediaOf(http.DetectContentType(r.Body)), r.Body[:min(len(r.Body), 512)]
	if !strings.HasPrefix(sniffed, "text/") && bytes.IndexByte(start, 0) >= 0 {
		t, _ = TypeOf(r.URL, sniffed)
		return t, false
	}
	if media == "" && typeByExtension[extensionOf(r.URL)] == "" && !bytes.Contains(start, []byte("<")) {
		return page.Plain, true
	}
	return t, true
}
