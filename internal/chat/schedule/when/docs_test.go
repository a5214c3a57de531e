package when_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/parley/parley/internal/chat/schedule/when"
)

func TestTheManualsExamplesNeedNoQuotes(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/schedules.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Kind | Examples |")
	table, _, _ = strings.Cut(table, "\n\n")
	examples := regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(table, -1)
	if len(examples) == 0 {
		t.Fatal("the table of examples is gone")
	}
	for _, example := range examples {
		typed, prompt, err := when.Cut(example[1] + " Summarise")
		if err == nil {
			_, err = when.Parse(typed, now(), berlin)
		}
		if err != nil || prompt != "Summarise" {
			t.Errorf("%s: got the prompt %q and %v", example[1], prompt, err)
		}
	}
}
