// Customstore keeps sessions in a store of its own: a table in an SQL database, here
// the file ./app.db. Each run goes on with the same conversation.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"

	_ "modernc.org/sqlite"

	"github.com/parley/parley/bridge"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	db, err := sql.Open("sqlite", "app.db")
	if err != nil {
		return err
	}
	defer db.Close()
	store, err := newTableStore(ctx, db)
	if err != nil {
		return err
	}
	b, err := bridge.New(bridge.Config[struct{}]{Model: bridge.ModelFromEnv(), Store: store})
	if err != nil {
		return err
	}
	defer b.Close()

	session, err := b.Load(ctx, "rivers")
	if errors.Is(err, bridge.ErrNotFound) {
		session, err = b.Create(ctx, "rivers", struct{}{})
	}
	if err != nil {
		return err
	}
	chat, err := session.Chat(bridge.ChatConfig{})
	if err != nil {
		return err
	}
	if _, err := chat.Send(ctx, "Name a river that you have not named yet."); err != nil {
		return err
	}
	history, err := chat.History(ctx)
	for _, message := range history {
		fmt.Printf("%s: %s\n", message.Role, message.Text)
	}
	return err
}
