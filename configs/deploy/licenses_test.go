package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parley/parley/internal/test/fakes"
)

// collectLicences runs the script of the project at root, and returns the file or the complaint.
func collectLicences(t *testing.T, root string) (string, error) {
	t.Helper()
	fakes.SkipIfShort(t, "the go command")
	file := filepath.Join(t.TempDir(), "licences.txt")
	if complaint, err := exec.CommandContext(t.Context(), "sh", root+"/scripts/licenses", file).CombinedOutput(); err != nil {
		return string(complaint), err
	}
	return string(read(t, file)), nil
}

func TestAReleaseHasTheLicencesOfWhatModulesBundle(t *testing.T) {
	text, err := collectLicences(t, "../..")
	if err != nil {
		t.Fatal(err, text)
	}
	for _, title := range []string{"standard library", ": LICENSE-SQLITE ", ": simplelru/LICENSE_list ", "PDFium: freetype.txt", "/mousetrap "} {
		if !strings.Contains(text, title) {
			t.Errorf("nothing on %q", title)
		}
	}
}

func TestAModuleWhoseLicencesAreUnknownFailsTheRelease(t *testing.T) {
	for _, c := range []struct{ module, file, want string }{
		{"example.test/bare", "license.go", "example.test/bare v1.0.0 has no licence file"},
		{"github.com/klippa-app/go-pdfium", "LICENSE", "was not checked against github.com/klippa-app/go-pdfium v1.0.0"},
	} {
		root := t.TempDir()
		for name, content := range map[string]string{
			"scripts/licenses":             string(read(t, "../../scripts/licenses")),
			"third_party/pdfium/README.md": string(read(t, "../../third_party/pdfium/README.md")),
			"go.mod":                       "module app.test\ngo 1.26\nrequire " + c.module + " v1.0.0\nreplace " + c.module + " => ./dep\n",
			"cmd/parley/main.go":           "package main\nimport _ \"" + c.module + "\"\n",
			"dep/go.mod":                   "module " + c.module + "\n",
			"dep/dep.go":                   "package dep\n",
			"dep/" + c.file:                "package dep\n",
		} {
			path := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if complaint, err := collectLicences(t, root); err == nil || !strings.Contains(complaint, c.want) {
			t.Errorf("%s: got %v and %.200q, want %q", c.module, err, complaint, c.want)
		}
	}
}
