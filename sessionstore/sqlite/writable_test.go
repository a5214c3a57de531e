package sqlite

import (
	"errors"
	"testing"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/expect"
)

func TestAWriteCheckNamesWhyTheFileTakesNoWrite(t *testing.T) {
	for _, c := range []struct {
		fault, repair string
		want          error
	}{
		{"max_page_count = 1", "max_page_count = 10000", store.ErrFull},
		{"query_only = ON", "query_only = OFF", store.ErrReadOnly},
	} {
		s := openAt(t, newPath(t))
		set := func(pragma string) {
			expect.NoError(t, s.writer.read(t.Context(), func(tx *transaction) { tx.exec("PRAGMA " + pragma) }))
		}
		set(c.fault)
		_, readErr := s.Records().Tables(t.Context())
		expect.NoError(t, readErr)
		if err := s.CheckWrite(t.Context()); !errors.Is(err, c.want) {
			t.Errorf("with %s: got %v, want %v", c.fault, err, c.want)
		}
		set(c.repair)
		expect.NoError(t, s.CheckWrite(t.Context()))
	}
}
