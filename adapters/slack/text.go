package slack

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/text"
)

// Slack escapes these three and no others, so html.UnescapeString would do harm.
var entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// typedText undoes Slack's escaping and linking, and takes out mentions that only
// call the user bot, reporting whether it was named. An empty bot takes out nothing.
func typedText(source, bot string) (typed string, mentioned bool) {
	out := make([]byte, 0, len(source))
	for {
		before, rest, _ := strings.Cut(source, "<")
		sequence, after, closed := strings.Cut(rest, ">")
		if !closed {
			return string(append(out, entities.Replace(source)...)), mentioned
		}
		out = append(out, entities.Replace(before)...)
		source = after
		target, label, _ := strings.Cut(sequence, "|")
		isBot := bot != "" && target == "@"+bot
		if isBot && !text.IsOwnWord(out, source, mentioned) {
			out, source = text.CloseGap(out, source)
		} else {
			out = append(out, entities.Replace(spellOut(sequence, target, label))...)
		}
		mentioned = mentioned || isBot
	}
}

// spellOut gives what a person typed to get the sequence <target|label>.
func spellOut(sequence, target, label string) string {
	switch {
	case strings.HasPrefix(target, "@"):
		return "<" + target + ">"
	case strings.HasPrefix(target, "#"):
		if label == "" {
			return "<" + target + ">"
		}
		return "<" + sequence + ">" // an audience needs the ID
	case strings.HasPrefix(target, "!subteam^"):
		return "<" + sequence + ">" // a grant needs the ID
	case target == "!here", target == "!channel", target == "!everyone":
		return "@" + target[1:]
	case strings.HasPrefix(target, "!") && label != "":
		return label
	}
	_, address, isLink := strings.Cut(target, ":")
	switch {
	case !isLink || strings.ContainsAny(target, " \n"):
		return "<" + sequence + ">"
	case label == "":
		return target
	case label == target, label == strings.TrimPrefix(address, "//"), strings.HasPrefix(target, "tel:"):
		return label
	}
	return "[" + label + "](" + target + ")"
}

var (
	// webAddress finds a link inside the brackets that a client may have added.
	webAddress = regexp.MustCompile(`(?i)https?://[^\s<>|()\[\]]+`)
	permalink  = regexp.MustCompile(`^/archives/([A-Z0-9]+)/p(\d{10})(\d{6})/?$`)
)

func (a *adapter) Link(ctx context.Context, link string) (adapters.Place, string, error) {
	address, err := url.Parse(entities.Replace(webAddress.FindString(link)))
	if err != nil || !a.web.isOwnHost(address) {
		return adapters.Place{}, "", nil
	}
	parts := permalink.FindStringSubmatch(address.Path)
	if parts == nil {
		return adapters.Place{}, "", nil
	}
	self, err := a.installation.identify(ctx)
	if err != nil {
		return adapters.Place{}, "", err
	}
	linked := message{TS: parts[2] + "." + parts[3], ThreadTS: address.Query().Get("thread_ts")}
	return linked.within(self.place(parts[1])), linked.TS, nil
}
