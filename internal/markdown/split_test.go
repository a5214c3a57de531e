package markdown

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCuts(t *testing.T) {
	a := func(n int) string { return strings.Repeat("a", n) }
	const family, flag = "👨‍👩‍👧", "🇳🇿"
	for _, c := range []struct {
		name     string
		render   func(string, int) []string
		markdown string
		want     []string
	}{
		{"exact fit", Discord, a(100), []string{a(100)}},
		{"paragraph first", Discord, a(40) + "\n\nb\nc " + a(70), []string{a(40), "b\nc " + a(70)}},
		{"then line", Discord, a(40) + "\nb " + a(70), []string{a(40), "b " + a(70)}},
		{"then word", Slack, a(40) + " b " + a(70), []string{a(40) + " b", a(70)}},
		{"heading keeps its text", Discord, "# T\n\n" + a(60) + " " + a(60), []string{"# T\n\n" + a(60), a(60)}},
		{"bullet keeps its text", Slack, "- " + a(110), []string{"• " + a(98), a(12)}},
		{"code points", Discord, strings.Repeat("😀", 101), []string{strings.Repeat("😀", 100), "😀"}},
		{"UTF-16 units", Slack, strings.Repeat("😀", 51), []string{strings.Repeat("😀", 50), "😀"}},
		{"joined emoji", Discord, a(97) + family, []string{a(97), family}},
		{"flags", Discord, "a" + strings.Repeat(flag, 50), []string{"a" + strings.Repeat(flag, 49), flag}},
		{"endless cluster", Discord, "e" + strings.Repeat("\u0301", 100), []string{"e" + strings.Repeat("\u0301", 99), "\u0301"}},
		{"entity", Slack, a(97) + "&b", []string{a(97), "&amp;b"}},
		{"backslash escape", Discord, a(99) + `\*`, []string{a(99), `\*`}},
		{"Slack link", Slack, a(83) + " [b c](http://e.test)", []string{a(83), "<http://e.test|b c>"}},
		{"Discord link", Discord, a(90) + " [b c](http://e.test)", []string{a(90), "[b c](http://e.test)"}},
		{"bare address", Discord, a(90) + "(http://e.test/b)", []string{a(90) + "(", "http://e.test/b)"}},
		{"link longer than a piece", Slack, "[b](http://e.test/" + a(100) + ")", []string{"b", "(http://e.test/" + a(85), a(15) + ")"}},
		{"code span", Discord, a(92) + " `b c d e`", []string{a(92), "`b c d e`"}},
		{"emphasis", Discord, a(92) + " **b c d e**", []string{a(92), "**b c d e**"}},
		{"added fence counts", Discord, "```py\n" + a(45) + "\n " + a(45), []string{"```py\n" + a(45) + "\n```", "```py\n " + a(45) + "\n```"}},
		{"long line of code", Slack, "```py\n" + a(100), []string{"```\n" + a(92) + "\n```", "```\n" + a(8) + "\n```"}},
		{"block moves whole", Discord, a(80) + "\n```\nb\n" + a(20) + "\n```", []string{a(80), "```\nb\n" + a(20) + "\n```"}},
		{"no empty block", Discord, "```\nb" + strings.Repeat("\n", 400) + "```\nc", []string{"```\nb" + strings.Repeat("\n", 91) + "\n```", "c"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, c.render(c.markdown, 100)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestLimitsOutOfRange(t *testing.T) {
	text := strings.Repeat("a", 150)
	for limit, want := range map[int][]string{0: {text[:100], text[100:]}, math.MaxInt: {text}} {
		if got := Slack(text, limit); !slices.Equal(got, want) {
			t.Errorf("limit %d: got %q", limit, got)
		}
	}
}

func TestLongAnswerArrivesWholeAndInOrder(t *testing.T) {
	var words []string
	for i := range 1300 {
		words = append(words, fmt.Sprintf("word%05d", i))
	}
	answer := strings.Join(words, " ")
	if pieces := Slack(answer, 4000); len(pieces) != 4 || strings.Join(pieces, " ") != answer {
		t.Errorf("got %d pieces: %q", len(pieces), pieces)
	}
}

func TestEveryPieceOfCodeIsFenced(t *testing.T) {
	var lines, bodies []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("    print(%d ** 2)  # note", i))
	}
	code := strings.Join(lines, "\n")
	for _, piece := range Discord("```python\n"+code+"\n```", 2000) {
		body, opened := strings.CutPrefix(piece, "```python\n")
		body, closed := strings.CutSuffix(body, "\n```")
		if !opened || !closed || len(piece) > 2000 {
			t.Fatalf("bad piece of %d characters: %q", len(piece), piece)
		}
		bodies = append(bodies, body)
	}
	if diff := cmp.Diff(code, strings.Join(bodies, "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestClosingAnOpenFenceStaysWithinTheLimit(t *testing.T) {
	got := Discord("```\n"+strings.Repeat("x", 1994), 2000)
	want := []string{"```\n" + strings.Repeat("x", 1992) + "\n```", "```\nxx\n```"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

const typicalAnswer = "## Steps\n\nFirst, **read** the [guide](https://e.test/guide) and run `make test` to see where things stand.\n\n" +
	"1. Install it\n2. Start it\n   - with a _flag_\n\n```go\nfunc main() {\n\tif a < b {\n\t\trun()\n\t}\n}\n```\n\n" +
	"| Name | Size |\n|---|--:|\n| one | 1 |\n| two | 22 |\n\n"

func TestEarlierPiecesHoldStillAsTextGrows(t *testing.T) {
	answer := strings.Repeat(typicalAnswer, 5)
	for _, p := range platforms() {
		final := p.render(answer, 200)
		for end := 0; end < len(answer); end += 7 {
			pieces := p.render(answer[:end], 200)
			// Unfinished markup in the last piece can still move the cut before it.
			if settled := max(0, len(pieces)-2); !slices.Equal(pieces[:settled], final[:settled]) {
				t.Fatalf("%s at byte %d: %q is not the start of %q", p.name, end, pieces[:settled], final)
			}
		}
	}
}

func BenchmarkRender(b *testing.B) {
	for _, p := range platforms() {
		for _, c := range []struct{ name, markdown string }{
			{"short", "The capital of France is Paris, which lies on the Seine."},
			{"typical", strings.Repeat(typicalAnswer, 8)},
			{"1MiB", strings.Repeat(typicalAnswer, 1<<20/len(typicalAnswer))},
		} {
			b.Run(p.name+"/"+c.name, func(b *testing.B) {
				b.SetBytes(int64(len(c.markdown)))
				b.ReportAllocs()
				for b.Loop() {
					p.render(c.markdown, 2000)
				}
			})
		}
	}
}
