// Slackbot keeps a to-do list in each Slack thread, with a tool of its own. It needs
// SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and keeps its sessions in ./todo.db.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/slack"
	"github.com/parley/parley/bridge"
	"github.com/parley/parley/sessionstore/sqlite"
)

type todo struct {
	Tasks []string `json:"tasks"`
}

func addTask(_ context.Context, turn *bridge.Turn[todo], input struct{ Task string }) (todo, error) {
	turn.State.Tasks = append(turn.State.Tasks, input.Task)
	return turn.State, nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	store := must(sqlite.Open(ctx, "todo.db"))
	defer store.Close()
	b := must(bridge.New(bridge.Config[todo]{
		Model:          bridge.ModelFromEnv(),
		Store:          store,
		Tools:          []bridge.Tool[todo]{bridge.NewTool("add_task", "Add a task to the list.", addTask)},
		Contexts:       map[string]string{"todo": "You keep this thread's to-do list."},
		DefaultContext: "todo",
	}))
	defer b.Close()
	workspace := must(slack.New(slack.Config{
		BotToken: os.Getenv("SLACK_BOT_TOKEN"), AppToken: os.Getenv("SLACK_APP_TOKEN"), APIURL: os.Getenv("SLACK_API_URL"),
	}))
	bot := must(b.Bot(bridge.BotConfig{Adapters: []adapters.Adapter{workspace}}))
	if err := bot.Run(ctx); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
