package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/text"
)

var (
	channelID = regexp.MustCompile(`^([CDG][A-Z]*\d[A-Z\d]*|\d+)$`)
	// A Slack ID in lower case could as well be a name, so it must have a digit.
	anyID       = regexp.MustCompile(`^([A-Z][A-Z\d]{3,}|(?i:[CDGSTUWE][A-Z]*\d[A-Z\d]*)|\d+)$`)
	workspaceID = regexp.MustCompile(`^([TE][A-Z]*\d[A-Z\d]*|[TE][A-Z]{6,}|\d+)$`)
	publicKey   = regexp.MustCompile(`^[\da-f]{64}$`)
	word        = regexp.MustCompile(`^[\w.-]+$`)
	keyPrefix   = regexp.MustCompile(`^[\w.:/-]+$`) // braces would change a key's hash tag
	allowedHost = regexp.MustCompile(`^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:.]+\])(:\d{1,5})?$`)
	hostName    = regexp.MustCompile(`^[\w.:%-]*$`)
)

// checkForm checks a value against a form tag, and returns it in canonical form.
func checkForm(form, value string) (string, error) {
	switch form {
	case "", "command":
		return value, nil
	case "address":
		return checkAddress(value)
	case "api-url":
		base, err := checkBaseURL(value)
		return base + "/", err
	case "console-url":
		return checkConsoleURL(value)
	case "model-url":
		return checkModelURL(value)
	case "mcp-url": // its query and final slash are the server's to decide
		beforeQuery, _, _ := strings.Cut(value, "?")
		_, err := checkBaseURL(beforeQuery)
		return value, err
	case "server":
		return match(serverName, strings.ToLower(value), "name the server with up to 64 letters, digits, _ and -")
	case "redis-url":
		return checkRedisURL(value)
	case "channel":
		return match(channelID, strings.ToUpper(value), "name the channel by its ID, such as C0123ABCD, which ends its link")
	case "id":
		id, err := match(anyID, value, "must be an ID, such as U0123ABCD or 123456789012345678, and not a name")
		return strings.ToUpper(id), err
	case "user":
		id, err := checkForm("id", value)
		if err != nil || !strings.ContainsAny(id[:1], "UW0123456789") {
			return "", errors.New("name one person by their ID, such as U0123ABCD or 123456789012345678; a name or a group will not do")
		}
		return id, nil
	case "context":
		return text.Fold(value), nil
	case "public-key":
		return match(publicKey, strings.ToLower(value), "must be the 64 hex digits of the Public Key, under the app's General Information")
	case "word":
		return match(word, strings.ToLower(value), "must be one word of letters, digits and _ . -")
	case "host":
		return match(allowedHost, strings.ToLower(value), "must be a host with no scheme or path, such as wiki.example.com, *.example.com or [fd00::1]:8080")
	case "key-prefix":
		return match(keyPrefix, value, "may hold only letters, digits and _ . : / -")
	}
	return "", fmt.Errorf("has the unsupported form %q", form)
}

func match(pattern *regexp.Regexp, value, fix string) (string, error) {
	if !pattern.MatchString(value) {
		return "", errors.New(fix)
	}
	return value, nil
}

func checkAddress(value string) (string, error) {
	if strings.EqualFold(value, Off) {
		return Off, nil
	}
	host, port, splitErr := net.SplitHostPort(value)
	_, portErr := strconv.ParseUint(port, 10, 16)
	if splitErr != nil || portErr != nil || !hostName.MatchString(host) {
		return "", errors.New("must be HOST:PORT (127.0.0.1:8080), :PORT for every interface, or off")
	}
	return value, nil
}

// checkBaseURL returns the URL without a final slash.
func checkBaseURL(value string) (string, error) {
	u, err := url.Parse(value)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(value, " "):
		return "", errors.New("must be a URL that starts with http:// or https://")
	case u.User != nil:
		return "", errors.New("must not hold a user or password; give the key in its own setting")
	case strings.ContainsAny(value, "?#"):
		return "", errors.New("must end with its path; remove the ? or # and what follows")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// checkConsoleURL also takes the address as a browser shows it, and returns it without a path.
func checkConsoleURL(value string) (string, error) {
	base, err := checkBaseURL(value)
	if err != nil {
		return "", err
	}
	u, _ := url.Parse(base) // it has been parsed once
	if u.Path != "" && u.Path != "/console" {
		return "", errors.New("must be like https://parley.example.com; the console is always at /console/ on its host")
	}
	return u.Scheme + "://" + u.Host, nil
}

func checkModelURL(value string) (string, error) {
	base, err := checkBaseURL(value)
	if strings.HasSuffix(base, "/chat/completions") {
		return "", errors.New("must be the API's base, which usually ends in /v1; remove /chat/completions")
	}
	return base, err
}

func checkRedisURL(value string) (string, error) {
	u, err := url.Parse(value)
	if err == nil && !strings.Contains(value, "#") {
		overTCP := (u.Scheme == "redis" || u.Scheme == "rediss") && u.Host != "" && !strings.Contains(u.Path+u.RawQuery, "@")
		if overTCP || u.Scheme == "unix" && u.Path != "" {
			return value, nil
		}
	}
	return "", errors.New("must be redis://[USER:PASSWORD@]HOST:PORT[/DB], rediss://... for TLS, or unix:///PATH; percent-encode any / ? # % in the password")
}
