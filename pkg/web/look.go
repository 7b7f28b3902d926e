package web

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"mime"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"webindex/pkg/home"
)

//go:embed templates assets
var builtIn embed.FS

// lookFolder, in etc/, holds the operator's templates, custom.css and static/; its subfolder c/NAME/ those of one collection.
const lookFolder = "search"

// look is a portal's templates and files, read once at start.
type look struct {
	templates *template.Template
	assets    map[string]*asset // by path
}

func builtInAsset(name string) string {
	data, _ := builtIn.ReadFile("assets/" + name) // the tests fetch every one
	return string(data)
}

func loadLook(h *home.Home, portal *Portal) (*look, error) {
	accent := cmp.Or(portal.Color, home.DefaultSettings().Search.Color)
	dark := cmp.Or(string(portal.DarkColor), fmt.Sprintf("color-mix(in oklab, %s 48%%, white)", accent))
	theme := fmt.Sprintf(":root, :host { --light-accent: %s; --dark-accent: %s; }\n", accent, dark) + builtInAsset("theme.css")
	widgetStyles, _ := json.Marshal(theme + builtInAsset("widget.css"))
	const script, css = "text/javascript; charset=utf-8", "text/css; charset=utf-8"
	l := &look{
		templates: template.Must(template.New("").Funcs(templateFunctions()).ParseFS(builtIn, "templates/*.html")),
		assets: map[string]*asset{
			"search.js":        newAsset(script, builtInAsset("search.js")),
			"widget.js":        newAsset(script, strings.Replace(builtInAsset("widget.js"), "STYLES", string(widgetStyles), 1)),
			"logo":             newAsset("image/svg+xml", strings.Replace(builtInAsset("logo.svg"), "currentColor", string(accent), 1)),
			"api/openapi.json": newAsset("application/json", builtInAsset("openapi.json")),
		},
	}
	styles := theme + builtInAsset("search.css")
	folders := []string{h.Etc(lookFolder)}
	if portal.key != "" {
		folders = append(folders, filepath.Join(folders[0], "c", portal.key))
	}
	for _, folder := range folders {
		custom, err := home.ReadTextFile(filepath.Join(folder, "custom.css"))
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err = errors.Join(err, l.addTemplates(folder), l.addStatic(folder)); err != nil {
			return nil, err
		}
		styles += custom
	}
	l.assets["search.css"] = newAsset(css, styles)
	if portal.Logo != "" {
		if err := l.setLogo(h, portal.Logo); err != nil {
			return nil, err
		}
	}
	if err := l.rehearse(); err != nil {
		return nil, fmt.Errorf("%s: %w; mend the template, or remove it for the built-in one", h.Etc(lookFolder), err)
	}
	return l, nil
}

func (l *look) addTemplates(folder string) error {
	names, _ := fs.Glob(os.DirFS(folder), "*.html") // the pattern is well formed
	for _, name := range names {
		text, err := home.ReadTextFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if _, err := l.templates.New(name).Parse(text); err != nil {
			return fmt.Errorf("%s: %w; mend the template, or remove it for the built-in one", folder, err)
		}
	}
	return nil
}

func (l *look) addStatic(folder string) error {
	files := os.DirFS(folder)
	return fs.WalkDir(files, "static", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || strings.HasPrefix(entry.Name(), ".")) {
			return nil
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		mediaType := cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
		l.assets[(&url.URL{Path: name}).EscapedPath()] = newAsset(mediaType, string(data))
		return nil
	})
}

func (l *look) setLogo(h *home.Home, name string) error {
	if !filepath.IsAbs(name) {
		name = h.Etc(name)
	}
	data, err := os.ReadFile(name)
	mediaType := mime.TypeByExtension(filepath.Ext(name))
	if err == nil && !strings.HasPrefix(mediaType, "image/") {
		err = fmt.Errorf("%s is not a picture", name)
	}
	if err != nil {
		return fmt.Errorf("the setting logo: %w; name an SVG, PNG, JPEG, GIF or WebP file in %s", err, h.Etc(""))
	}
	l.assets["logo"] = newAsset(mediaType, string(data))
	return nil
}

// rehearse runs each page once, so that a faulty template stops the start and not a visitor.
func (l *look) rehearse() error {
	frame := frame{look: l, Query: "words"}
	return cmp.Or(
		l.templates.ExecuteTemplate(io.Discard, "search.html", resultsPage{frame: frame, Hits: []Hit{{}}}),
		l.templates.ExecuteTemplate(io.Discard, "embed.html", embedPage{frame: frame}),
		l.templates.ExecuteTemplate(io.Discard, "help.html", frame),
		l.templates.ExecuteTemplate(io.Discard, "missing.html", frame),
	)
}

// CopyTemplates puts the built-in templates where the operator can edit them, and gives that folder.
func CopyTemplates(h *home.Home) (string, error) {
	folder := h.Etc(lookFolder)
	if edited, _ := fs.Glob(os.DirFS(folder), "*.html"); len(edited) > 0 {
		return "", fmt.Errorf("%s has templates already; move them away first", folder)
	}
	templates, err := fs.Sub(builtIn, "templates")
	if err != nil {
		return "", err
	}
	return folder, os.CopyFS(folder, templates)
}
