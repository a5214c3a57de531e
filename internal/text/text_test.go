package text

import (
	"slices"
	"strings"
	"testing"
)

func TestDecodeReadsEverySavedForm(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":    "é\n😀",
		"BOM":      "\xef\xbb\xbfé\n😀",
		"CRLF":     "é\r\n😀",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\xd8\x3d\xde\x00",
	} {
		if got, err := Decode([]byte(data)); got != "é\n😀" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, short := range []string{"", "a", "ab"} {
		if got, err := Decode([]byte(short)); got != short || err != nil {
			t.Errorf("%q: got %q, %v", short, got, err)
		}
	}
}

func TestDecodeRefusesWhatIsNotText(t *testing.T) {
	for data, want := range map[string]string{
		"caf\xe9":             "not valid UTF-8",
		"\xef\xbb\xbfcaf\xe9": "not valid UTF-8",
		"a\x00b\x00":          "NUL",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func TestFoldIgnoresCaseAndFormOnly(t *testing.T) {
	for name, want := range map[string]string{
		"CAFÉ": "café", "Cafe\u0301": "café", "Straße": "strasse", "ＳＱＬ": "sql", "cafe": "cafe",
	} {
		if got := Fold(name); got != want {
			t.Errorf("Fold(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"code-review", "Support", "list", "list", "sql", "team-a", "team-b", "team-c", "team-d"}
	for name, want := range map[string][]string{
		"supprt":    {"Support"},
		"lsit":      {"list"},
		"REVIEW":    {"code-review"},
		"sql-tutor": {"sql"},
		"team-d":    {"team-d", "team-a", "team-b"},
		"weather":   nil,
		"s":         nil,
		"":          nil,
	} {
		if got := Nearest(name, names); !slices.Equal(got, want) {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
