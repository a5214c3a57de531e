// Console is a chat in the terminal that remembers your name, and all that was
// said, from one run to the next. It keeps its session in the folder ./sessions.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/parley/parley/bridge"
	"github.com/parley/parley/sessionstore/jsonfile"
)

type profile struct {
	Name string `json:"name"`
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	store, err := jsonfile.Open("sessions")
	if err != nil {
		return err
	}
	b, err := bridge.New(bridge.Config[profile]{Model: bridge.ModelFromEnv(), Store: store})
	if err != nil {
		return err
	}
	defer b.Close()

	lines := bufio.NewScanner(os.Stdin)
	session, err := b.Load(ctx, "console")
	if errors.Is(err, bridge.ErrNotFound) {
		fmt.Print("What is your name? ")
		if !lines.Scan() {
			return lines.Err()
		}
		session, err = b.Create(ctx, "console", profile{Name: strings.TrimSpace(lines.Text())})
	}
	if err != nil {
		return err
	}
	user, err := session.State(ctx)
	if err != nil {
		return err
	}
	chat, err := session.Chat(bridge.ChatConfig{System: "Be friendly, and call the user by name."})
	if err != nil {
		return err
	}

	fmt.Printf("Hello, %s.\n", user.Name)
	for fmt.Print("> "); lines.Scan(); fmt.Print("\n> ") {
		_, err := chat.Stream(ctx, lines.Text(), func(piece string) error {
			_, err := fmt.Print(piece)
			return err
		})
		if err != nil {
			fmt.Print(err)
		}
	}
	return lines.Err()
}
