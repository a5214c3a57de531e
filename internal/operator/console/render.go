package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/tools"
)

//go:embed templates static
var files embed.FS

// pages returns each page's template, by the name of its file. It panics on a faulty
// one, since those are part of the program.
var pages = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"comma":    humanize.Comma,
		"ago":      humanize.Time,
		"count":    text.Count,
		"json":     indented,
		"markdown": renderMarkdown,
		"bytes":    func(size int) string { return humanize.IBytes(uint64(size)) },
		"visible":  tools.ShowName,
		"utc":      func(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04 MST") },
	}).ParseFS(files, "templates/*.html"))
	names, _ := fs.Glob(files, "templates/pages/*.html") // the pattern is well formed
	parsed := map[string]*template.Template{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(files, name))
	}
	return parsed
})

func indented(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, value, "", "  ") != nil {
		return "{}"
	}
	return out.String()
}

// page is what a template is given.
type page[T any] struct {
	scope
	Names pageNames
	Title string
	// Place is the entry of the navigation that the page belongs to.
	Place         string
	Problem, Done string
	// Inside is false for someone who has not signed in.
	Inside bool
	viewer
	Teams []scope
	Data  T
}

type place struct {
	Path, Title string
	// Apart opens a group.
	Apart bool
}

// Navigation lists the console's places.
func (page[T]) Navigation() []place {
	places := []place{{"overview", "Overview", false}, {"playground", "Playground", false}}
	for i, s := range sections {
		places = append(places, place{s.Path, s.Title, i == 0})
	}
	return append(places, []place{{"channels", "Channels", false}, {"schedules", "Schedules", false}, {"tools", "Tools", false}, {"sessions", "Sessions", true}, {"audit", "Audit log", false}, {"sign-ins", "Sign-ins", false}, {"setup", "Set up", false}}...)
}

// render writes nothing unless the whole page could be made.
func render[T any](v *visit, name, place, title string, data T) error {
	p := page[T]{
		scope: scope{v.Operator.Team}, Names: pageNames{joined: v.Teams, all: lazyNames(v)}, Title: title, Place: place, Data: data,
		Problem: v.problem, Done: confirmations[v.r.URL.Query().Get("done")], Inside: v.inside, viewer: v.viewer(),
	}
	if p.Inside {
		teams, _ := knownTeams(v) // a page must still show that the store is down
		p.Names = nameTeams(v)
		p.Teams = p.Names.Sorted(scopes(append(teams, v.Operator.Team, library.Global)))
	}
	if p.Problem == "" && v.withheld.Load() {
		p.Problem = "Some channels are left out, since the platform did not say in time whether you can read them. Reload to see more."
	}
	var out bytes.Buffer
	if err := pages()[name].Execute(&out, p); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = out.WriteTo(v.w)
	return nil
}

// serveStatic lets a browser keep a file for as long as it stays the same.
func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
