package slack

import (
	"strings"
	"testing"
	"time"
)

func TestTextIsAsThePersonTypedIt(t *testing.T) {
	for _, c := range []struct {
		wire, want string
		addressed  bool
	}{
		{"<@UB> hello", "hello", true},
		{"<@UB|parley>\u00a0hello", "hello", true},
		{"<@UB>", "", true},
		{" <@UB> !help", "!help", true},
		{"!help <@UB>", "!help", true},
		{"<@UB> !context set a You are <@UB>, a bot.", "!context set a You are <@UB>, a bot.", true},
		{"<@UB>: !help", "!help", true},
		{"<@UB> :wave: hi", ":wave: hi", true},
		{"<@UB> <@UB> hi", "hi", true},
		{"is <@UB> any good", "is <@UB> any good", true},
		{"hey <@UB>, what now", "hey, what now", true},
		{"what now, <@UB>?", "what now?", true},
		{"!help <@UB>.", "!help.", true},
		{"<@UB> !context set a Ask <@UB>", "!context set a Ask <@UB>", true},
		{"thanks <@UB>", "thanks", true},
		{"thanks <@UB>!", "thanks!", true},
		{"one <@UB>\ntwo", "one\ntwo", true},
		{"<@UB>\n    indented\n\n\tcode  ", "    indented\n\n\tcode  ", true},
		{"<@UB> ```if a &lt; b &amp;&amp; c &gt; d {\n\tx  = 1\n}```", "```if a < b && c > d {\n\tx  = 1\n}```", true},
		{"<@UBX> and <@U2|two>", "<@UBX> and <@U2>", false},
		{"&lt;@UB&gt; is not a mention", "<@UB> is not a mention", false},
		{"&amp;lt; &amp;amp; &quot; &copy", "&lt; &amp; &quot; &copy", false},
		{"<https://a.test/?x=1&amp;y=2>", "https://a.test/?x=1&y=2", false},
		{"`<http://main.py|main.py>`", "`main.py`", false},
		{"<https://a.test|https://a.test>", "https://a.test", false},
		{"<https://a.test|Q&amp;A>", "[Q&A](https://a.test)", false},
		{"<mailto:a@b.test|a@b.test> <tel:5550100|555-0100>", "a@b.test 555-0100", false},
		{"<#C1|general> <#C2|> <#C3>", "<#C1|general> <#C2> <#C3>", false},
		{"<!here> <!channel|channel> <!subteam^S1|@ops> <!subteam^S2>", "@here @channel <!subteam^S1|@ops> <!subteam^S2>", false},
		{"<!date^1^{date}|1 January>", "1 January", false},
		{"a < b", "a < b", false},
		{"<>", "<>", false},
	} {
		if got, addressed := typedText(c.wire, "UB"); got != c.want || addressed != c.addressed {
			t.Errorf("typedText(%q) = %q, %t; want %q, %t", c.wire, got, addressed, c.want, c.addressed)
		}
	}
}

func TestEscapingIsUndoneExactlyForEveryShortText(t *testing.T) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	atoms := []string{"", "&", "<", ">", "amp;", "lt;", "@UB", "|", " ", "\n", "é"}
	texts := []string{""}
	for range 4 {
		var longer []string
		for _, text := range texts {
			for _, atom := range atoms {
				longer = append(longer, text+atom)
			}
		}
		texts = longer
	}
	for _, typed := range texts {
		if got, addressed := typedText(escape.Replace(typed), "UB"); got != typed || addressed {
			t.Fatalf("%q came back as %q, addressed %t", typed, got, addressed)
		}
	}
}

func TestTimestampsKeepTheirMicroseconds(t *testing.T) {
	if got, ok := parseTimestamp("1798000000.000019"); !ok || !got.Equal(time.UnixMicro(1798000000000019)) {
		t.Errorf("got %v, %t", got, ok)
	}
	for _, bad := range []string{"", "12", "-1.0", "1.x", "x.1", "99999999999999.000000"} {
		if _, ok := parseTimestamp(bad); ok {
			t.Errorf("accepted %q", bad)
		}
	}
}
