// Tool lets the model change the user's name in the session's state.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/parley/parley/bridge"
)

type profile struct {
	Name string `json:"name"`
}

type renaming struct {
	Name string `json:"name" jsonschema:"what the user wants to be called"`
}

func rename(_ context.Context, turn *bridge.Turn[profile], input renaming) (string, error) {
	turn.State.Name = input.Name
	return "The name is changed.", nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	b, err := bridge.New(bridge.Config[profile]{
		Model: bridge.ModelFromEnv(),
		Tools: []bridge.Tool[profile]{bridge.NewTool("rename", "Change the user's name.", rename)},
	})
	if err != nil {
		return err
	}
	defer b.Close()

	session, err := b.Create(ctx, "", profile{Name: "Guest"})
	if err != nil {
		return err
	}
	chat, err := session.Chat(bridge.ChatConfig{Options: bridge.Options{Temperature: new(0.0)}})
	if err != nil {
		return err
	}
	reply, err := chat.Send(ctx, "Please call me Captain.")
	if err != nil {
		return err
	}
	user, err := session.State(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%s\nThe name is now %s.\n", reply.Text, user.Name)
	return nil
}
