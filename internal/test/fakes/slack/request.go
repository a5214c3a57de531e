package slack

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

type slackRequest struct {
	url.Values
	token, command string
	conversation   *slackConversation
	// team is the workspace that the call acts on.
	team string
}

func (r slackRequest) flag(name string) bool { return r.Get(name) == "1" || r.Get(name) == "true" }

// slackAnswer is the union of the methods' responses. Channel and User are an
// ID in some and an object in others.
type slackAnswer struct {
	OK        bool                `json:"ok"`
	Error     string              `json:"error,omitempty"`
	Warning   string              `json:"warning,omitempty"`
	URL       string              `json:"url,omitempty"`
	Team      string              `json:"team,omitempty"`
	TeamID    string              `json:"team_id,omitempty"`
	OrgID     string              `json:"enterprise_id,omitempty"`
	OrgWide   bool                `json:"is_enterprise_install,omitempty"`
	Teams     []slackWireID       `json:"teams,omitzero"`
	User      json.RawMessage     `json:"user,omitempty"`
	UserID    string              `json:"user_id,omitempty"`
	BotID     string              `json:"bot_id,omitempty"`
	Channel   json.RawMessage     `json:"channel,omitempty"`
	Channels  []slackWireChannel  `json:"channels,omitzero"`
	TS        string              `json:"ts,omitempty"`
	MessageTS string              `json:"message_ts,omitempty"`
	Text      string              `json:"text,omitempty"`
	Message   *slackWireMessage   `json:"message,omitempty"`
	Messages  []*slackWireMessage `json:"messages,omitzero"`
	Users     []string            `json:"users,omitzero"`
	Members   json.RawMessage     `json:"members,omitempty"`
	Groups    []slackWireGroup    `json:"usergroups,omitzero"`
	File      slackWireFile       `json:"file,omitzero"`
	Files     []slackWireFile     `json:"files,omitempty"`
	FileID    string              `json:"file_id,omitempty"`
	UploadURL string              `json:"upload_url,omitempty"`
	HasMore   bool                `json:"has_more,omitempty"`
	IsLimited bool                `json:"is_limited,omitempty"`
	Paging    struct {
		NextCursor string `json:"next_cursor"`
	} `json:"response_metadata,omitzero"`

	status     int
	retryAfter time.Duration
}

func slackReadRequest(r *http.Request) (slackRequest, error) {
	if err := r.ParseForm(); err != nil {
		return slackRequest{}, err
	}
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	request := slackRequest{Values: r.Form, token: cmp.Or(bearer, r.PostForm.Get("token")), command: r.PathValue("command")}
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return request, nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || len(body) == 0 {
		return request, err
	}
	request.Values, err = slackArguments(body)
	return request, err
}

// slackArguments turns a JSON object into the form that means the same.
func slackArguments(body []byte) (url.Values, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	arguments := url.Values{}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		arguments.Set(name, text)
	}
	return arguments, nil
}

func (a slackAnswer) write(w http.ResponseWriter) {
	a.OK = a.Error == ""
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if a.status == http.StatusTooManyRequests {
		seconds := max(1, int((a.retryAfter+time.Second-1)/time.Second))
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = w.Write(fakes.MustJSON(a)) // The client may have gone.
}
