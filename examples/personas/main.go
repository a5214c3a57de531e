// Personas has a planner and a critic in two threads. Neither sees the other's
// history, and both see the state.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/parley/parley/bridge"
)

type trip struct {
	City string `json:"city"`
	Plan string `json:"plan,omitempty"`
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	b, err := bridge.New(bridge.Config[trip]{Model: bridge.ModelFromEnv()})
	if err != nil {
		return err
	}
	defer b.Close()

	session, err := b.Create(ctx, "", trip{City: "Lisbon"})
	if err != nil {
		return err
	}
	planner, err := session.Chat(bridge.ChatConfig{Thread: "planner", System: "You plan trips, in two sentences."})
	if err != nil {
		return err
	}
	critic, err := session.Chat(bridge.ChatConfig{Thread: "critic", System: "You find the flaw in a plan."})
	if err != nil {
		return err
	}

	plan, err := planner.Send(ctx, "Plan my Saturday.")
	if err != nil {
		return err
	}
	err = session.Update(ctx, func(state *trip) error {
		state.Plan = plan.Text
		return nil
	})
	if err != nil {
		return err
	}
	verdict, err := critic.Send(ctx, "What could go wrong?")
	if err != nil {
		return err
	}
	fmt.Printf("Planner: %s\nCritic: %s\n", plan.Text, verdict.Text)
	return nil
}
