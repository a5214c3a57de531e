package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/usage"
)

func TestASlipUnderTheLimitsOfContextsFailsAsServeDoes(t *testing.T) {
	for name, want := range map[string]Status{"concise": Passed, "onboarding": Passed, "concsie": Failed} {
		settings, err := config.Load(config.Sources{Environ: []string{"PARLEY_HOME=" + t.TempDir()}})
		if err != nil {
			t.Fatal(err)
		}
		settings.Limits.Contexts = map[string]usage.OwnLimit{name: {}}
		results := examinePicks(settings)(t.Context())
		reported := slices.ContainsFunc(results, func(r Result) bool {
			return r.Status == want && strings.Contains(r.Check, "their own limits")
		})
		if !reported {
			t.Errorf("with %q: got %v, want %s", name, results, want)
		}
	}
}
