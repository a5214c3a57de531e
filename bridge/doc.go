// Package bridge is Parley as a Go library: conversations with a model that keep
// their history, share a state of your own type and call your functions as tools.
//
//	b, err := bridge.New(bridge.Config[Profile]{Model: bridge.ModelFromEnv()})
//	session, err := b.Create(ctx, "customer-7", Profile{Plan: "free"})
//	chat, err := session.Chat(bridge.ChatConfig{System: "Answer briefly."})
//	reply, err := chat.Send(ctx, "Which plan am I on?")
//
// A [Session] has an ID, one state and any number of named threads. A [Chat] talks
// in one thread. Each question with its answer is a turn. A [Bot] gives the same
// state and tools to Slack and Discord.
//
// # State
//
// The type parameter S is the type of the state: a struct or map that
// encoding/json writes as an object of at most 256 KiB. The model sees that JSON
// in its system message, so keep secrets out of it. Every read gives a copy, in
// which a number in an interface value is a json.Number.
//
// A field that is new in S reads as its zero value. Stored state that S cannot
// hold whole is kept as it is and reported as [ErrStateMismatch].
//
// # Concurrency
//
// A Bridge and all that it returns are safe for concurrent use. A session runs one
// turn or update at a time, and the others wait. With the redis and sqlite stores,
// that holds across processes. A turn's messages and its changes to the state are
// stored together or not at all.
package bridge
