package bridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/parley/parley/bridge"
	"github.com/parley/parley/sessionstore/memory"
)

type Profile struct {
	Name string `json:"name"`
}

func Example() {
	model, stop := scripted(`{"content":"Hello, Captain."}`) // or bridge.ModelFromEnv()
	defer stop()
	ctx := context.Background()

	b, err := bridge.New(bridge.Config[Profile]{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	session, err := b.Create(ctx, "customer-7", Profile{Name: "Captain"})
	if err != nil {
		log.Fatal(err)
	}
	chat, err := session.Chat(bridge.ChatConfig{System: "Greet the user by name."})
	if err != nil {
		log.Fatal(err)
	}
	reply, err := chat.Send(ctx, "Hello!")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Text)
	// Output: Hello, Captain.
}

func ExampleNewTool() {
	model, stop := scripted(
		`{"tool_calls":[{"id":"1","function":{"name":"rename","arguments":"{\"name\":\"Captain\"}"}}]}`,
		`{"content":"Done."}`)
	defer stop()
	ctx := context.Background()

	type renaming struct {
		Name string `json:"name" jsonschema:"what the user wants to be called"`
	}
	rename := bridge.NewTool("rename", "Change the user's name.",
		func(_ context.Context, turn *bridge.Turn[Profile], input renaming) (string, error) {
			turn.State.Name = input.Name
			return "The name is changed.", nil
		})

	// must panics on an error.
	b := must(bridge.New(bridge.Config[Profile]{Model: model, Tools: []bridge.Tool[Profile]{rename}}))
	defer b.Close()
	session := must(b.Create(ctx, "", Profile{Name: "Guest"}))
	chat := must(session.Chat(bridge.ChatConfig{}))
	must(chat.Send(ctx, "Call me Captain."))
	fmt.Println(must(session.State(ctx)).Name)
	// Output: Captain
}

func ExampleChat_Stream() {
	model, stop := scripted(`{"content":"Once upon a time"}`)
	defer stop()
	ctx := context.Background()

	// must panics on an error.
	b := must(bridge.New(bridge.Config[Profile]{Model: model}))
	defer b.Close()
	session := must(b.Create(ctx, "", Profile{}))
	chat := must(session.Chat(bridge.ChatConfig{Thread: "stories", Options: bridge.Options{Temperature: new(0.0)}}))
	must(chat.Stream(ctx, "Tell me a story.", func(piece string) error {
		_, err := fmt.Print(piece)
		return err // an error abandons the turn
	}))
	// Output: Once upon a time
}

func ExampleBridge_Migrate() {
	model, stop := scripted()
	defer stop()
	ctx, store := context.Background(), memory.New()

	// An earlier version of the program stored another type. must panics on an error.
	type oldProfile struct{ Nickname string }
	earlier := must(bridge.New(bridge.Config[oldProfile]{Model: model, Store: store}))
	must(earlier.Create(ctx, "customer-7", oldProfile{Nickname: "Captain"}))
	earlier.Close()

	b := must(bridge.New(bridge.Config[Profile]{Model: model, Store: store}))
	defer b.Close()
	if _, err := b.Load(ctx, "customer-7"); errors.Is(err, bridge.ErrStateMismatch) {
		err = b.Migrate(ctx, "customer-7", func(stored json.RawMessage) (Profile, error) {
			var old oldProfile
			err := json.Unmarshal(stored, &old)
			return Profile{Name: old.Nickname}, err
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	session := must(b.Load(ctx, "customer-7"))
	fmt.Println(must(session.State(ctx)).Name)
	// Output: Captain
}

// scripted stands in for a model. It answers each request with the next delta.
func scripted(deltas ...string) (model bridge.Model, stop func()) {
	script := make(chan string, len(deltas))
	for _, delta := range deltas {
		script <- delta
	}
	close(script)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", <-script)
	}))
	return bridge.Model{BaseURL: server.URL, Name: "scripted"}, server.Close
}
