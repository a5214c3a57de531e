package memory_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/memory"
	"github.com/parley/parley/sessionstore/storetest"
)

func TestContract(t *testing.T) { storetest.RunShared(t, memory.New()) }

func Example() {
	ctx, store := context.Background(), memory.New()
	first := sessionstore.Snapshot{ID: "planning", Version: 1, Data: []byte(`{}`)}
	fmt.Println(store.Save(ctx, first))
	fmt.Println(store.Save(ctx, first))
	// Output:
	// <nil>
	// changed by another writer
}
