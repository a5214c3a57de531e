package chat

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/slack"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/store/local"
)

func TestABotRefusesSlackAppsThatItCannotTellApart(t *testing.T) {
	for want, second := range map[string]slack.Config{
		"or on Slack an ID":    {BotToken: "xoxb-2", SigningSecret: "two"},
		"are the same token":   {ID: "b", BotToken: "xoxb-1", SigningSecret: "two"},
		"are of one Slack app": {ID: "b", BotToken: "xoxb-2", SigningSecret: "one"},
	} {
		var apps []adapters.Adapter
		for _, config := range []slack.Config{{BotToken: "xoxb-1", SigningSecret: "one"}, second} {
			config.APIURL = "http://127.0.0.1:1/api/"
			app, err := slack.New(config)
			if err != nil {
				t.Fatal(err)
			}
			apps = append(apps, app)
		}
		_, err := New(Config{
			Backend: local.New(nil), Engine: &engine.Engine{}, Runner: &command.Runner{}, Adapters: apps, Logger: slog.New(slog.DiscardHandler),
			Limits: Limits{Concurrency: 1, Attempts: 1, SessionDepth: 1, TotalDepth: 1, MaxAge: time.Hour},
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
