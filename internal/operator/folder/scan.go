package folder

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
)

// Limits on a folder, far above any library.
const (
	maxEntries = 200_000
	maxDepth   = 8
)

var (
	promptExtensions = []string{"", ".md", ".markdown", ".txt", ".prompt"}
	aboutTheFolder   = []string{"readme", "license", "licence", "changelog", "contributing", "codeowners", "makefile"}
)

// source is a file that holds an item or a session.
type source struct {
	path string
	kind library.Kind
	name string
}

// scanner finds the sources in a tree, and reports all that is not one.
type scanner struct {
	*tree
	report  func(Result)
	fabric  bool // the tree has Fabric's layout
	entries int
	found   []source
}

func (t *tree) scan(ctx context.Context, report func(Result)) ([]source, error) {
	top, err := fs.ReadDir(t.root.FS(), ".")
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder: %w", text.Pathless(err))
	}
	s := &scanner{tree: t, report: report}
	s.fabric = slices.ContainsFunc(top, func(entry fs.DirEntry) bool {
		_, known := kindIn(entry.Name())
		return known && !entry.Type().IsRegular()
	})
	err = s.walk(ctx, "", top)
	return s.found, err
}

func kindIn(folder string) (library.Kind, bool) {
	for kind, shelf := range layout {
		if strings.EqualFold(folder, shelf.folder) {
			return kind, true
		}
	}
	return "", false
}

func (s *scanner) walk(ctx context.Context, dir string, entries []fs.DirEntry) error {
	s.entries += len(entries)
	if s.entries > maxEntries {
		return fmt.Errorf("the folder has over %d files; name the one that holds the prompts", maxEntries)
	}
	isPattern := dir != "" && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), patternFile) })
	for _, entry := range entries {
		file := path.Join(dir, entry.Name())
		_, known := kindIn(entry.Name())
		switch {
		case clutter.MatchString(entry.Name()), file == namesFile, file == equipmentFile, file == ChecksFile, file == filesFolder:
		case strings.HasPrefix(entry.Name(), "."):
			s.report(Result{file, Ignored, "hidden files are never read"})
		case s.fabric && dir == "" && !known:
			s.report(Result{file, Ignored, "it is not in contexts, patterns, strategies or sessions"})
		case !s.fabric && isPattern && !strings.EqualFold(entry.Name(), patternFile):
			s.report(Result{file, Ignored, "a pattern is its " + patternFile + " alone"})
		default:
			if err := cmp.Or(s.visit(ctx, file), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) visit(ctx context.Context, file string) error {
	target, info, err := s.resolve(file)
	var entries []fs.DirEntry
	switch {
	case err != nil:
	case !info.IsDir() && s.fabric:
		s.placeByLayout(file)
	case !info.IsDir():
		s.placePrompt(file)
	case strings.Count(file, "/") >= maxDepth:
		err = fmt.Errorf("it is over %d folders deep", maxDepth)
	case s.loops(file, target):
		s.report(Result{file, Ignored, "it is a link to a folder above it"})
	default:
		entries, err = fs.ReadDir(s.root.FS(), filepath.ToSlash(target))
	}
	if err != nil {
		s.report(Result{file, Skipped, text.Pathless(err).Error()})
		return nil
	}
	return s.walk(ctx, file, entries)
}

// loops reports whether a link leads to a folder that holds the link itself.
func (s *scanner) loops(file, target string) bool {
	parent, _, _ := s.resolve(path.Dir(file))
	below, err := filepath.Rel(target, parent)
	return err == nil && filepath.IsLocal(below)
}

func (s *scanner) placeByLayout(file string) {
	folder, within, _ := strings.Cut(file, "/")
	kind, _ := kindIn(folder)
	if name, ok := layout[kind].nameOf(within); ok {
		s.found = append(s.found, source{file, kind, name})
		return
	}
	s.report(Result{file, Ignored, fmt.Sprintf("a %s is %s", kind, layout[kind].pathOf("NAME"))})
}

// placePrompt takes a plain folder's text files for contexts, and its folders with
// a system.md for patterns.
func (s *scanner) placePrompt(file string) {
	dir, base := path.Split(file)
	name, extension := strings.TrimSuffix(base, path.Ext(base)), strings.ToLower(path.Ext(base))
	switch {
	case dir != "" && strings.EqualFold(base, patternFile):
		s.found = append(s.found, source{file, library.Pattern, path.Base(dir)})
	case slices.Contains(aboutTheFolder, strings.ToLower(name)):
		s.report(Result{file, Ignored, "it is about the folder, and no prompt"})
	case slices.Contains(promptExtensions, extension):
		s.found = append(s.found, source{file, library.Context, name})
	default:
		s.report(Result{file, Ignored, "a prompt's file ends in " + strings.Join(promptExtensions[1:], ", ") + " or has no extension"})
	}
}
