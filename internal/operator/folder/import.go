package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Each write rewrites the team's catalog, so items are stored many at a time. These
// bound one write, which holds up a shared store.
const (
	batchItems = 1000
	batchBytes = 8 << 20
)

type importer struct {
	*tree
	Options
	operator fabric.Operator
	// equipment is the content of equipmentFile.
	equipment map[string]library.Equipment
	// claimed has the file that each name was taken from.
	claimed map[source]string
	// names is the content of namesFile, and exported the same by folder.
	names    map[string]string
	exported map[string][]string
	// fileFolders has the folders in filesFolder that belong to a context.
	fileFolders map[string]bool

	// waiting are the items for the next write, and waitingBytes the size of their texts.
	waiting      []waitingItem
	waitingBytes int
}

// waitingItem is a draft with the files that it came from, which its report names.
type waitingItem struct {
	draft       library.Draft
	path        string
	uploadPaths []string
}

// Import stores what dir holds in the operator's team. dir is a Fabric configuration
// folder, or a plain folder of prompts. A file that cannot be imported is reported,
// and stops no other.
func Import(ctx context.Context, operator fabric.Operator, dir string, options Options) error {
	t, err := openTree(dir)
	if err != nil {
		return err
	}
	defer t.root.Close()
	names, err := t.readNames()
	if err != nil {
		return err
	}
	equipment, err := t.readEquipment()
	if err != nil {
		return err
	}
	checks, err := t.readChecks()
	if err != nil {
		return err
	}
	sources, err := t.scan(ctx, options.Report)
	if err != nil {
		return err
	}
	if len(sources) == 0 && len(checks) == 0 {
		return fmt.Errorf("%s holds no context, pattern, strategy or session to import", dir)
	}
	i := &importer{tree: t, Options: options, operator: operator, equipment: equipment, claimed: map[source]string{}}
	i.names = names
	i.exported = namesByFolder(names)
	i.fileFolders = map[string]bool{}
	for _, from := range sources {
		filesDir := path.Join(filesFolder, from.name)
		from.name = cmp.Or(names[from.path], from.name)
		switch {
		case from.kind != sessionKind:
			err = i.addItem(ctx, from, filesDir)
		case !i.NoSessions:
			err = i.importSession(ctx, from)
		}
		if err := cmp.Or(i.leaveOut(from.path, err), ctx.Err()); err != nil {
			return err
		}
	}
	i.reportOwnerless()
	if err := i.flush(ctx); err != nil {
		return err
	}
	return i.importChecks(ctx, checks)
}

// claim keeps two files from taking turns as one item, which would make new
// versions on every import.
func (i *importer) claim(from source) error {
	key := source{kind: from.kind, name: from.name}
	if first, taken := i.claimed[key]; taken {
		return refusal.New(refusal.Conflict, "%s already gives the %s %s", first, from.kind, text.Quote(from.name))
	}
	i.claimed[key] = from.path
	return nil
}

func (i *importer) addItem(ctx context.Context, from source, filesDir string) (err error) {
	if from.name, err = library.CleanName(from.name); err != nil {
		return err
	}
	draft := library.Draft{Kind: from.kind, Name: from.name, Base: library.AnyBase, Share: i.Share}
	if carried, listed := i.equipment[from.name]; listed {
		draft.Carried = &carried
	}
	content, err := i.read(from.path, maxItemFileBytes)
	if err == nil {
		draft.Text, draft.Description, err = decodeItem(from.kind, content)
	}
	if err != nil {
		return refusal.New(refusal.Invalid, "%s", err)
	}
	if err := i.claim(from); err != nil {
		return err
	}
	var filePaths []string
	if from.kind == library.Context {
		if draft.Folder, filePaths, err = i.filesOf(filesDir); err != nil {
			return err
		}
	}
	i.waiting = append(i.waiting, waitingItem{draft: draft, path: from.path, uploadPaths: filePaths})
	i.waitingBytes += len(draft.Text)
	if len(i.waiting) < batchItems && i.waitingBytes < batchBytes && len(filePaths) == 0 { // uploads lapse, so they do not wait
		return nil
	}
	return i.flush(ctx)
}

func decodeItem(kind library.Kind, content []byte) (body, description string, err error) {
	if kind != library.Strategy {
		body, err = text.Decode(content)
		return body, "", err
	}
	var strategy strategyFile
	if err := fabric.DecodeJSON(content, fabric.MaxFileValues, &strategy); err != nil {
		return "", "", err
	}
	if strategy.Prompt == nil {
		return "", "", errors.New(`a strategy needs a "prompt"`)
	}
	return *strategy.Prompt, strategy.Description, nil
}

// flush stores the waiting drafts in one write, and only then reports them.
func (i *importer) flush(ctx context.Context) error {
	batch := library.Batch{Overwrite: i.Overwrite, DryRun: i.DryRun, Equip: i.Equip}
	for _, item := range i.waiting {
		batch.Drafts = append(batch.Drafts, item.draft)
	}
	results, err := i.operator.Engine.Library.Import(ctx, i.operator.Actor, i.operator.Team, batch)
	if err != nil {
		return err
	}
	for n, imported := range results {
		item := i.waiting[n]
		status, note := describe(imported, item.draft)
		note = strings.Trim(note+"; "+describeEquipment(imported), "; ")
		note = strings.Trim(note+"; "+describeFiles(imported.Files), "; ")
		i.Report(Result{item.path, status, note})
		i.reportFiles(item.uploadPaths, imported.Files.Outcomes)
	}
	i.waiting = nil
	i.waitingBytes = 0
	return nil
}

func describe(imported library.Imported, draft library.Draft) (status Status, note string) {
	switch {
	case imported.Refusal != "":
		return Skipped, imported.Refusal
	case !imported.Changed():
		return Unchanged, ""
	case imported.Item.Version == imported.Was.Version:
		return Updated, "it is now shared"
	case imported.Was.ID != "":
		return Updated, fmt.Sprintf("version %d", imported.Item.Version)
	case strings.TrimSpace(draft.Text) == "":
		return Added, "it is empty"
	}
	if former := imported.Shelf.Displaced(imported.Item); former != "" {
		return Added, "one of that name had been deleted here, and can be restored as " + text.Quote(former)
	}
	return Added, ""
}
