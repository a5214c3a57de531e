package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// sseAddress is how most servers of the older transport are known, since Cursor and Windsurf ask for no type.
var sseAddress = regexp.MustCompile(`^[^?#]*/sse/?\s*([?#]|$)`)

// fileServer is one server in mcp_file. Other keys are passed over. That includes autoApprove,
// alwaysAllow and trust: one person's choice for their own desk is no consent for a whole team.
type fileServer struct {
	Type      string                `json:"type"`
	Transport string                `json:"transportType"` // Cline's name for Type
	Disabled  bool                  `json:"disabled"`
	Enabled   *bool                 `json:"enabled"`
	URL       string                `json:"url"`
	ServerURL string                `json:"serverUrl"`
	HTTPURL   string                `json:"httpUrl"`
	Headers   map[string]scalarText `json:"headers"`
	Command   string                `json:"command"`
	Args      []scalarText          `json:"args"`
	Env       map[string]scalarText `json:"env"`
	EnvFile   string                `json:"envFile"`
	Cwd       string                `json:"cwd"`
}

// scalarText is a string, or a number or boolean as it is written.
type scalarText string

func (s *scalarText) UnmarshalJSON(source []byte) error {
	if strings.ContainsAny(string(source[:1]), `"{[n`) {
		return json.Unmarshal(source, (*string)(s))
	}
	*s = scalarText(source)
	return nil
}

func (f fileServer) isOff() bool { return f.Disabled || f.Enabled != nil && !*f.Enabled }

// fill adds what the settings leave open. Only that is expanded, so that a setting can stand
// in for a value that the other client asks for. Its error follows "its entry".
func (f fileServer) fill(server *MCPServer, x *expander) error {
	address := cmp.Or(f.URL, f.ServerURL, f.HTTPURL)
	kind := strings.ToLower(separators.Replace(cmp.Or(f.Type, f.Transport)))
	switch {
	case !slices.Contains([]string{"", "stdio", "local", "http", "streamablehttp", "remote", "sse"}, kind):
		return errors.New("has a type other than stdio, http and sse")
	case server.URL != "", server.Command == nil && address != "" && kind != "stdio":
		server.OldSSE = kind == "sse" || kind == "" && server.URL == "" && sseAddress.MatchString(address)
		return f.fillHTTP(server, address, x)
	case server.Command != nil, strings.TrimSpace(f.Command) != "":
		return f.fillStdio(server, x)
	}
	return errors.New("has neither a command nor a url")
}

func (f fileServer) fillHTTP(server *MCPServer, address string, x *expander) error {
	if server.URL == "" {
		checked, err := checkForm("mcp-url", trimPasted(x.expand(address)))
		if err != nil {
			return cmp.Or(x.err, fmt.Errorf("has a url that %w", err))
		}
		server.URL = Secret(checked)
	}
	headers := map[string]string{}
	for name, value := range server.Headers.Reveal() {
		headers[http.CanonicalHeaderKey(name)] = value
	}
	for name, value := range f.Headers {
		name = http.CanonicalHeaderKey(name)
		_, overridden := headers[name]
		if !overridden && (name != "Authorization" || server.Token == "") {
			headers[name] = x.expand(string(value))
		}
	}
	server.Headers = pairsOf(headers)
	return x.err
}

func (f fileServer) fillStdio(server *MCPServer, x *expander) error {
	if server.Command == nil {
		words := []string{f.Command}
		// Cursor takes a whole command line here. A path may have spaces of its own.
		if first, _, spaced := strings.Cut(strings.TrimSpace(f.Command), " "); spaced && !strings.ContainsAny(first, `/\`) {
			var err error
			if words, err = splitCommand(f.Command); err != nil {
				return err
			}
		}
		for _, argument := range f.Args {
			words = append(words, string(argument))
		}
		for _, word := range words {
			server.Command = append(server.Command, x.expand(word))
		}
	}
	variables, err := f.readEnvFile(x)
	if err != nil {
		return cmp.Or(x.err, fmt.Errorf("has an envFile that fails: %w", err))
	}
	overrides := server.Env.Reveal()
	for name, value := range f.Env {
		if _, overridden := overrides[name]; !overridden {
			variables[name] = x.expand(string(value))
		}
	}
	maps.Copy(variables, overrides)
	server.Env = pairsOf(variables)
	server.Folder = x.expandPath(f.Cwd)
	return x.err
}

func (f fileServer) readEnvFile(x *expander) (map[string]string, error) {
	if f.EnvFile == "" {
		return map[string]string{}, nil
	}
	source, err := readFile(x.expandPath(f.EnvFile))
	if err != nil {
		return nil, err
	}
	pairs, err := parsePairs(source + "\n")
	variables := pairs.Reveal()
	maps.DeleteFunc(variables, x.isParleys)
	return variables, err
}
