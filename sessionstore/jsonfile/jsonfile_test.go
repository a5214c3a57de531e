package jsonfile_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/jsonfile"
	"github.com/parley/parley/sessionstore/storetest"
)

func Example() {
	dir, err := os.MkdirTemp("", "sessions")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	store, err := jsonfile.Open(dir)
	if err == nil {
		err = store.Save(context.Background(), sessionstore.Snapshot{ID: "../Q3 plans", Version: 1, Data: []byte(`{}`)})
	}
	files, _ := os.ReadDir(dir)
	fmt.Println(files[0].Name(), err)
	// Output: q3-plans-a6a3ecf3e4909022d4b9ddf644614516.json <nil>
}

// holding returns a store with the given sessions, and the files in its folder.
func holding(t *testing.T, ids ...string) (sessionstore.Store, []string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "sessions")
	store, err := jsonfile.Open(dir)
	expect.NoError(t, err)
	for _, id := range ids {
		expect.NoError(t, store.Save(t.Context(), sessionstore.Snapshot{ID: id, Version: 1, Data: []byte(`{"n":1}`)}))
	}
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	expect.NoError(t, err)
	return store, files
}

func TestContract(t *testing.T) {
	store, _ := holding(t)
	storetest.RunShared(t, store)
}

func TestFilesArePrivateAndTheirNamesSuitAnyFileSystem(t *testing.T) {
	ids := []string{"a", "A", "CON", "nul.txt", "..", "../../a", `C:\a`, "-rf", "a. ", "\x00", "\u00e9", "e\u0301", strings.Repeat("x", 255)}
	_, files := holding(t, ids...)
	if len(files) != len(ids) {
		t.Fatalf("%d sessions made the files %q", len(ids), files)
	}
	portable := regexp.MustCompile(`^[a-z0-9][a-z0-9-]{31,72}\.json$`)
	for _, file := range files {
		info, err := os.Stat(file)
		expect.NoError(t, err)
		if !portable.MatchString(info.Name()) || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestACorruptFileIsAnErrorAndIsKept(t *testing.T) {
	store, files := holding(t, "s")
	for _, content := range []string{
		``, `null`, `{}`, `{"id":"s","version":1,"data":{"n`, `{"id":"s","version":1,"data":null}`,
		`{"id":"s","data":{}}`, `{"id":"other","version":1,"data":{}}`, `{"id":"s","version":1,"data":{}} x`,
	} {
		expect.NoError(t, os.WriteFile(files[0], []byte(content), 0o600))
		_, getErr := store.Get(t.Context(), "s")
		saveErr := store.Save(t.Context(), sessionstore.Snapshot{ID: "s", Version: 1, Data: []byte(`{}`)})
		for _, err := range []error{getErr, saveErr} {
			if err == nil || errors.Is(err, sessionstore.ErrNotFound) || !strings.Contains(err.Error(), files[0]+" is corrupt") {
				t.Errorf("%s: got %v", content, err)
			}
		}
		if kept, _ := os.ReadFile(files[0]); string(kept) != content {
			t.Errorf("%s became %s", content, kept)
		}
	}
}

func TestAFileSavedByAnEditorOpensInANewStore(t *testing.T) {
	_, files := holding(t, "s")
	expect.NoError(t, os.WriteFile(files[0], []byte("\ufeff{\r\n\"id\": \"s\",\r\n\"version\": 7,\r\n\"data\": {\"n\":2}\r\n}\r\n"), 0o600))
	store, err := jsonfile.Open(filepath.Dir(files[0]))
	expect.NoError(t, err)
	if got, err := store.Get(t.Context(), "s"); err != nil || got.Version != 7 || string(got.Data) != `{"n":2}` {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestWhatCouldNotBeReadBackIsNotSaved(t *testing.T) {
	store, _ := holding(t)
	for id, data := range map[string]string{"empty": ``, "cut": `{"n`, "list": `[]`, "\xff": `{}`} {
		if store.Save(t.Context(), sessionstore.Snapshot{ID: id, Version: 1, Data: []byte(data)}) == nil {
			t.Errorf("%q was saved", id)
		}
	}
}
