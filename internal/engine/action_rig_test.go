package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/lease"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	"github.com/parley/parley/internal/tools"
)

// faultyStore lets a test step in around each write of a session or of the audit log.
type faultyStore struct {
	store.Backend
	around func(write func() error) error
}

func (f *faultyStore) Sessions() store.Sessions { return faultySessions{f.Backend.Sessions(), f} }
func (f *faultyStore) Records() store.Records   { return faultyRecords{f.Backend.Records(), f} }

type faultySessions struct {
	store.Sessions
	faults *faultyStore
}

func (s faultySessions) Commit(ctx context.Context, commit store.Commit) error {
	return s.faults.around(func() error { return s.Sessions.Commit(ctx, commit) })
}

type faultyRecords struct {
	store.Records
	faults *faultyStore
}

func (r faultyRecords) Write(ctx context.Context, table string, changes ...store.Change) error {
	write := func() error { return r.Records.Write(ctx, table, changes...) }
	if len(changes) == 1 && strings.HasPrefix(changes[0].Name, "audit/") {
		return r.faults.around(write)
	}
	return write()
}

func noFault(write func() error) error { return write() }

// desk is a rig whose context has a set of tools. Its read is harmless, note writes
// unattended, pay needs consent, and peek gives what must not be kept.
type desk struct {
	*rig
	faults *faultyStore
	// behave, if set, gives the tools' results.
	behave func(ctx context.Context, name string) (tools.Result, error)

	mu   sync.Mutex
	runs []string
}

var (
	operator = library.Actor{Role: library.Operator}
	errCrash = errors.New("crash")
)

func newDesk(t *testing.T, changes ...func(*Config)) *desk {
	d := &desk{faults: &faultyStore{around: noFault}}
	members := []tools.Tool{
		{Name: "read", Unattended: true, ReadOnly: true}, {Name: "note", Unattended: true}, {Name: "pay"},
		{Name: "peek", Unattended: true, ReadOnly: true, NotKept: true},
	}
	for i, tool := range members {
		members[i].Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		members[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			d.mu.Lock()
			d.runs = append(d.runs, tool.Name+string(call.Arguments))
			d.mu.Unlock()
			if d.behave != nil {
				return d.behave(ctx, tool.Name)
			}
			return tools.Result{Text: "result of " + tool.Name}, nil
		}
	}
	d.rig = newRig(t, append(changes, func(config *Config) {
		d.faults.Backend = config.Backend
		config.Backend = d.faults
		config.Library = must(library.New(d.faults.Records(), nil))
		config.Library.DefaultContext = "clerk"
		config.ToolSets = &tools.Registry{}
		config.ToolRounds = 8
		_ = config.ToolSets.Add(tools.BuiltIn("desk", members...)) // it is the first
	})...)
	must(d.Library.Save(t.Context(), operator, "", library.Draft{Kind: library.Context, Name: "clerk", Text: "Be a clerk."}))
	d.equip("desk")
	return d
}

func (d *desk) equip(list ...string) {
	item := must(must(d.Library.Shelf(d.t.Context(), "")).Find(library.Context, "clerk"))
	must(d.Library.SetTools(d.t.Context(), operator, "", item, list))
}

func (d *desk) ran(call string) (times int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, run := range d.runs {
		if run == call {
			times++
		}
	}
	return times
}

func calling(name, arguments string) fakemodel.Handler {
	return fakemodel.CallsTools(fakemodel.ToolCall{Name: name, Arguments: arguments})
}

// follows has the model take the step that comes after the rounds in its prompt, however often it is asked.
func (d *desk) follows(steps ...fakemodel.Handler) {
	d.model.Handle(func(c *fakemodel.Call) {
		rounds := 0
		for _, message := range c.Request.Messages {
			if len(message.ToolCalls) > 0 {
				rounds++
			}
		}
		append(slices.Clip(steps), fakemodel.Says("All done."))[min(rounds, len(steps))](c)
	})
}

// job is a turn as a worker runs it: it can park, and a failure is stored.
func (d *desk) job(request Request) Turn {
	const id = "t"
	request.At = d.at
	request.Turn = id
	request.Parks = true
	return Turn{At: d.at.Address, ID: id, Answer: func(ctx context.Context, attempt *Attempt) (*Draft, error) { return attempt.Answer(ctx, &request) }}
}

// holding runs do under the session's lease, and survives its crash.
func (d *desk) holding(do func(held *lease.Lease)) {
	must(0, d.Leases.Hold(d.t.Context(), d.at.Session, func(held *lease.Lease) error {
		defer func() {
			if cause := recover(); cause != nil && cause != errCrash { //nolint:errorlint // it is the very value
				panic(cause)
			}
		}()
		do(held)
		return nil
	}))
}

func (d *desk) runUnder(held *lease.Lease, turn Turn) (session.Turn, error) {
	turn.Lease = held
	turn.Renew = held.Confirm
	draft, err := d.Run(held.Context(), turn)
	return draft.Turn, err
}

func (d *desk) work(turn Turn) (stored session.Turn) {
	d.holding(func(held *lease.Lease) { stored = must(d.runUnder(held, turn)) })
	return stored
}

func approval(entry string) session.Decision {
	return session.Decision{Approved: true, By: adapters.Person{ID: "U2", Name: "Bo"}, Entry: entry}
}

// park returns the ID of the call with which the turn "t" waits.
func (d *desk) park() string {
	d.t.Helper()
	request, waits := d.work(d.job(Request{Input: said("pay it")})).ConsentRequest()
	if !waits {
		d.t.Fatal("the turn did not park")
	}
	return request.ID
}

// audited lists the calls in the audit log, oldest first.
func (d *desk) audited() (lines []string) {
	for _, event := range slices.Backward(must(d.Library.Audit(d.t.Context(), "", "", 100))) {
		if event.Action == "call tool" {
			lines = append(lines, event.Name+": "+event.Detail)
		}
	}
	return lines
}

func (d *desk) storedText() string { return string(must(json.Marshal(d.view()))) }
