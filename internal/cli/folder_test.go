package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnExportNamesTheTeamsThatItLeftOut(t *testing.T) {
	useEmptyHome(t)
	run := func(args ...string) string {
		t.Helper()
		printed, err := runWithInput(t, "", args...)
		if err != nil {
			t.Fatalf("parley %v: %v", args, err)
		}
		return printed
	}
	if printed := run("export", t.TempDir()); strings.Contains(printed, "left out") {
		t.Errorf("with no team it printed %q", printed)
	}
	prompts := t.TempDir()
	if err := os.WriteFile(filepath.Join(prompts, "support.md"), []byte("Be kind."), 0o600); err != nil {
		t.Fatal(err)
	}
	run("import", "--team", "T0123ABCD", prompts)
	if printed := run("export", t.TempDir()); !strings.Contains(printed, "T0123ABCD") || !strings.Contains(printed, "--team ID") {
		t.Errorf("it printed %q, want the team and how to export it", printed)
	}
	if printed := run("export", "--team", "T0123ABCD", t.TempDir()); strings.Contains(printed, "left out") {
		t.Errorf("with --team it printed %q", printed)
	}
}
