package backup

import (
	"context"
	"strings"
	"testing"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/test/expect"
)

func TestAContextsFilesMoveBetweenStores(t *testing.T) {
	from, to := newRedis(t), newSQLite(t)
	operator := library.OperatorVia("cli")
	original := []byte(strings.Repeat("a line of the handbook\n", 100_000))
	source, err := library.New(from.Records(), nil)
	expect.NoError(t, err)
	saved, err := source.Save(t.Context(), operator, "slack:T1", library.Draft{Kind: library.Context, Name: "desk", Text: "Help."})
	expect.NoError(t, err)
	upload := library.Upload{Name: "handbook.txt", Read: func(context.Context) ([]byte, error) { return original, nil }}
	attached, err := source.Attach(t.Context(), operator, "slack:T1", saved.Item, []library.Upload{upload})
	expect.NoError(t, err)
	expect.NoError(t, source.TidyFiles(t.Context()))

	path := backUp(t, from)
	expect.NoError(t, restore(t, to, path, false))
	expect.NoError(t, restore(t, to, path, false))
	target, err := library.New(to.Records(), nil)
	expect.NoError(t, err)
	expect.NoError(t, target.TidyFiles(t.Context()))
	shelf, err := target.Shelf(t.Context(), "slack:T1")
	expect.NoError(t, err)
	content, err := shelf.FileBytes(t.Context(), attached.Item, attached.Outcomes[0].File)
	expect.NoError(t, err)
	equal(t, library.DigestOf(content), library.DigestOf(original))
}
