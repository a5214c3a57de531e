package slackapp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Slack's limits, in characters.
const (
	maxName    = 35
	maxCommand = 32
)

// builtInCommands are Slack's own. A manifest that names one is invalid.
var builtInCommands = strings.Fields(`
	active apps archive away collapse dm dnd expand feed feedback help huddle invite join kick leave
	me msg mute open prefs pro remind remove rename search shortcuts shrug status topic who`)

func appName(given string) (string, error) {
	name := cmp.Or(strings.Join(strings.Fields(given), " "), "Parley")
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("the app name %q has characters that cannot be shown", name)
	}
	if length := utf8.RuneCountInString(name); length > maxName {
		return "", fmt.Errorf("the app name has %d characters; Slack allows %d", length, maxName)
	}
	return name, nil
}

// handle reduces name to the characters that Slack allows in a bot user's name.
func handle(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '.'
	})
	return strings.Join(words, "-")
}

func commandName(given string) (string, error) {
	word := strings.TrimPrefix(strings.ToLower(cmp.Or(strings.TrimSpace(given), "parley")), "/")
	command := "/" + word
	unfit := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	switch {
	case word == "" || strings.ContainsFunc(word, unfit):
		return "", fmt.Errorf("the command %q must be one word of letters, digits, hyphens and underscores, such as /parley", given)
	case utf8.RuneCountInString(command) > maxCommand:
		return "", fmt.Errorf("the command %s is longer than the %d characters that Slack allows", command, maxCommand)
	case slices.Contains(builtInCommands, word):
		return "", fmt.Errorf("%s is one of Slack's own commands; choose another, such as /parley", command)
	}
	return command, nil
}

func requestURL(given string) (string, error) {
	given = strings.TrimSpace(given)
	if given == "" {
		return "", nil
	}
	address, err := url.Parse(given)
	if err != nil || address.Scheme != "https" || address.Hostname() == "" {
		return "", errors.New("the request URL must be a public https address, such as https://bot.example.com/slack/events")
	}
	if address.Path == "" || address.Path == "/" {
		address.Path = "/slack/events"
	}
	return address.String(), nil
}
