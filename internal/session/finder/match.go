package finder

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/names"
)

const (
	maxTextBytes = 2000
	maxWords     = 10
)

var (
	slackLink   = regexp.MustCompile(`(?i:https?://[a-z0-9.-]*slack(?:-gov)?\.com)/(?:archives|client/[A-Z0-9]+)/([A-Z0-9]+)(?:/p(\d{10})(\d{6}))?`)
	slackThread = regexp.MustCompile(`(?:thread_ts=|/thread/[A-Z0-9]+-)(\d{10}\.\d{6})`)
	discordLink = regexp.MustCompile(`(?i)https?://(?:\w+\.)?discord(?:app)?\.com/channels/(?:@me|(\d+))/(\d+)(?:/(\d+))?`)
)

// LinkedChannel returns the ID of the channel that a link from Slack or Discord leads to.
// On Discord that may be a thread's.
func LinkedChannel(typed string) (id string, ok bool) {
	if link := slackLink.FindStringSubmatch(typed); link != nil {
		return link[1], true
	}
	if link := discordLink.FindStringSubmatch(typed); link != nil {
		return link[2], true
	}
	return "", false
}

// matcher reads what someone has typed or pasted.
func (x *Index) matcher(ctx context.Context, typed string, all []*Summary) (func(*Summary) bool, error) {
	if len(typed) > maxTextBytes || len(strings.Fields(typed)) > maxWords {
		return nil, refusal.New(refusal.TooLarge, "A search can have at most %d words and %d bytes.", maxWords, maxTextBytes)
	}
	if link := slackLink.FindStringSubmatch(typed); link != nil {
		return matchSlackLink(link, typed), nil
	}
	if link := discordLink.FindStringSubmatch(typed); link != nil {
		return x.matchDiscordLink(ctx, all, link[1], link[2], link[3])
	}
	var words []word
	if fields := strings.Fields(typed); len(fields) > 0 {
		known, err := x.names.All(ctx)
		if err != nil {
			return nil, err
		}
		for _, field := range fields {
			words = append(words, newWord(field, known))
		}
	}
	return func(s *Summary) bool {
		for i := range words {
			if !words[i].matches(s) {
				return false
			}
		}
		return true
	}, nil
}

// thread is the platform's ID of the session's thread, or empty for a whole channel.
func (s *Summary) thread() string { return strings.TrimPrefix(s.Origin[len(s.Channel):], ":") }

// matchSlackLink finds a thread's own session and its channel's, since the settings may have changed.
func matchSlackLink(link []string, typed string) func(*Summary) bool {
	channel, thread := ":"+link[1], ""
	if link[2] != "" {
		thread = link[2] + "." + link[3]
	}
	if named := slackThread.FindStringSubmatch(typed); named != nil {
		thread = named[1]
	}
	return func(s *Summary) bool {
		return strings.HasSuffix(s.Channel, channel) && (thread == "" || cmp.Or(s.thread(), thread) == thread)
	}
}

// matchDiscordLink takes a link whose place is a channel or a thread; it does not say which.
func (x *Index) matchDiscordLink(ctx context.Context, all []*Summary, server, place, message string) (func(*Summary) bool, error) {
	inServer := "discord:" + server + ":"
	channel := inServer + place
	matches := func(s *Summary) bool {
		if !strings.HasPrefix(s.Channel, inServer) {
			return false
		}
		thread := s.thread()
		return thread == place || s.Channel == channel && (message == "" || thread == "" || thread == message)
	}
	if server == "" || slices.ContainsFunc(all, matches) {
		return matches, nil
	}
	// The place may be a thread in the session of a whole channel, which the link does not name.
	for _, s := range all {
		if s.Origin != s.Channel || !strings.HasPrefix(s.Channel, inServer) {
			continue
		}
		if view, err := x.sessions.Read(ctx, session.Address{Session: s.ID, Thread: place}, 0); err != nil || view.Length > 0 {
			return func(other *Summary) bool { return other == s }, err
		}
	}
	return matches, nil
}

// word is one word of a search, with the people and channels that it may mean.
type word struct {
	typed, lower, upper string
	// mayBeID keeps a name such as "cord" from finding every session on Discord.
	mayBeID          bool
	people, channels map[string]bool
}

func newWord(typed string, known names.Known) word {
	bare := cmp.Or(strings.TrimLeft(strings.Trim(typed, `<>"“”,`), "@#"), typed)
	w := word{typed: bare, lower: strings.ToLower(bare), upper: strings.ToUpper(bare), people: map[string]bool{}, channels: map[string]bool{}}
	w.mayBeID = strings.ContainsAny(bare, ":0123456789") || bare == w.upper && len(bare) > 4
	people, channels := known.Matching(bare)
	if w.mayBeID {
		people = append(people, bare, "slack:"+w.upper, "discord:"+bare)
	}
	if !strings.HasPrefix(typed, "#") {
		for _, person := range people {
			w.people[person] = true
		}
	}
	if !strings.HasPrefix(typed, "@") {
		for _, channel := range channels {
			w.channels[channel] = true
		}
	}
	return w
}

func (w *word) matches(s *Summary) bool {
	switch {
	case w.channels[s.Channel]:
		return true
	case len(w.people) > 0 && slices.ContainsFunc(s.People, func(person string) bool { return w.people[person] }):
		return true
	case s.ID != s.Origin && strings.Contains(strings.ToLower(s.ID), w.lower):
		return true
	}
	return w.mayBeID && (strings.Contains(s.Origin, w.typed) || w.upper != w.typed && strings.Contains(s.Origin, w.upper))
}
