package forget

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// RegisterTable has a time for each forgotten person, and for each session that held
// their messages. It holds only IDs. They stay for good, as what they keep out stays in chat.
const RegisterTable = "forgotten"

// Order is a person's wish to be forgotten.
type Order struct {
	Platform, Person string
	// Workspace, if set, is the only one that the order holds in.
	Workspace string
	// Given is when. The person's later messages are not covered.
	Given time.Time
}

// Scope, with a colon after it, opens the key of each session and channel that the order holds in.
func (o Order) Scope() string {
	if o.Workspace == "" {
		return o.Platform
	}
	return o.Platform + ":" + o.Workspace
}

// Covers reports whether a message is to be forgotten. It counts a message with no time, as in format 1, as an earlier one.
func (o Order) Covers(m session.Message) bool {
	return m.Author.ID == o.Person && !m.Sent.After(o.Given)
}

// Register remembers who has asked to be forgotten, and when, so that what they said
// before is not read from chat again. It is safe for concurrent use.
type Register struct{ records store.Records }

// NewRegister returns the register that is kept in a store.
func NewRegister(records store.Records) *Register { return &Register{records: records} }

// record is "person/PLATFORM:PERSON", or "person/PLATFORM/WORKSPACE:PERSON".
func (o Order) record() string {
	return "person/" + strings.Replace(o.Scope(), ":", "/", 1) + ":" + o.Person
}

// personRecords names the orders of a person that would hold at a location.
func personRecords(at locate.Location, person string) [2]string {
	everywhere := Order{Platform: at.Platform, Person: person}
	here := Order{Platform: at.Platform, Workspace: at.Place.Workspace, Person: person}
	return [2]string{everywhere.record(), here.record()}
}

func sessionRecord(id string) string { return "session/" + id }

// AddOrder records a person's wish to be forgotten.
func (r *Register) AddOrder(ctx context.Context, order Order) error {
	return r.add(ctx, order.record(), order.Given)
}

// AddSession records that someone's messages are being removed from a session now.
func (r *Register) AddSession(ctx context.Context, id string) error {
	return r.add(ctx, sessionRecord(id), time.Now())
}

// Orders returns each person's latest order.
func (r *Register) Orders(ctx context.Context) (orders []Order, err error) {
	for record, err := range store.ScanAll(ctx, r.records, RegisterTable, "person/") {
		if err != nil {
			return nil, err
		}
		var order Order
		var scope string
		scope, order.Person, _ = strings.Cut(strings.TrimPrefix(record.Name, "person/"), ":")
		order.Platform, order.Workspace, _ = strings.Cut(scope, "/")
		if order.Given, err = store.Decode[time.Time](record); err != nil {
			return nil, fmt.Errorf("decode what is forgotten: %w", err)
		}
		orders = append(orders, order)
	}
	return orders, nil
}

// Merge takes in a record of RegisterTable from a backup. The later time stays.
func (r *Register) Merge(ctx context.Context, name string, value json.RawMessage) error {
	var at time.Time
	if err := json.Unmarshal(value, &at); err != nil {
		return fmt.Errorf("decode what is forgotten: %w", err)
	}
	return r.add(ctx, name, at)
}

// add stores a time under a name, unless a later one is there.
func (r *Register) add(ctx context.Context, name string, at time.Time) error {
	value, err := json.Marshal(at.UTC())
	if err != nil {
		return err
	}
	return store.Contend(ctx, func() error {
		known, version, err := store.Get[time.Time](ctx, r.records, RegisterTable, name)
		if err != nil || known.After(at) {
			return err
		}
		return r.records.Write(ctx, RegisterTable, store.Change{Name: name, Version: version, Value: value})
	})
}

// Look asks about a session and the authors of some messages, in one round trip.
func (r *Register) Look(ctx context.Context, at locate.Location, messages []session.Message) (Forgotten, error) {
	keys := KeysToLook(at, messages)
	records, err := store.GetFresh(ctx, r.records, keys...)
	if err != nil {
		return Forgotten{}, fmt.Errorf("look up what is forgotten: %w", err)
	}
	forgotten := Forgotten{at: at, times: map[string]time.Time{}}
	for i, record := range records {
		if forgotten.times[keys[i].Name], err = store.Decode[time.Time](record); err != nil {
			return Forgotten{}, fmt.Errorf("decode what is forgotten: %w", err)
		}
	}
	return forgotten, nil
}

// KeysToLook names the records that Look reads.
func KeysToLook(at locate.Location, messages []session.Message) []store.Key {
	keys := []store.Key{{Table: RegisterTable, Name: sessionRecord(at.Session)}}
	for _, message := range messages {
		for _, name := range personRecords(at, message.Author.ID) {
			if key := (store.Key{Table: RegisterTable, Name: name}); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Forgotten is what the register says of one session and some people.
type Forgotten struct {
	at    locate.Location
	times map[string]time.Time
}

// Since is when a person last asked to be forgotten, or zero.
func (f Forgotten) Since(person string) time.Time {
	var latest time.Time
	for _, name := range personRecords(f.at, person) {
		if f.times[name].After(latest) {
			latest = f.times[name]
		}
	}
	return latest
}

// InSession is when someone's messages were last removed from the session, or zero. It
// outlasts the session.
func (f Forgotten) InSession() time.Time { return f.times[sessionRecord(f.at.Session)] }

// Covers reports whether a message's author has asked to be forgotten since it was sent.
func (f Forgotten) Covers(message session.Message) bool {
	order := Order{Person: message.Author.ID, Given: f.Since(message.Author.ID)}
	return !order.Given.IsZero() && order.Covers(message)
}
