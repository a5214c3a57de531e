package worker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/rig"
)

var commitFaults = map[string]error{"slow": context.DeadlineExceeded, "failing": errors.New("connection reset")}

// failingStore is a store whose next commits of sessions fail.
type failingStore struct {
	store.Backend
	commits *failingCommits
}

func (s failingStore) Sessions() store.Sessions { return s.commits }

type failingCommits struct {
	store.Sessions
	fault error
	left  atomic.Int64
}

func (s *failingCommits) Commit(ctx context.Context, commit store.Commit) error {
	if s.left.Add(-1) >= 0 {
		return s.fault
	}
	return s.Sessions.Commit(ctx, commit)
}

// giveUpThrough kills the instance, and has a successor give up its job while so many commits fail.
func giveUpThrough(t *testing.T, r *rig.Rig, failures int64, fault error) {
	r.Bot.Kill()
	spent := []byte(`{"anchor":"","spares":[2,3]}`)
	if saved := r.Backlogs()[0].Checkpoint; saved != nil {
		spent = append([]byte(`{"spares":[2,3],`), saved[1:]...)
	}
	useUpAttempts(t, r, 2, spent)
	commits := &failingCommits{Sessions: r.Backend.Sessions(), fault: fault}
	commits.left.Store(failures)
	r.Backend = failingStore{r.Backend, commits}
	r.Start(attempts(1))
	r.Settle()
}

func storedOutcome(t *testing.T, r *rig.Rig, m adapters.Message) session.Outcome {
	view, err := r.Bot.Engine.Read(t.Context(), locate.Rules{}.Answer(rig.Platform, m).Address)
	r.Check(err)
	if len(view.Tail) != 1 {
		t.Fatalf("want one turn, got %+v", view.Tail)
	}
	return view.Tail[0].Outcome
}

// answerUnseen leaves an answer that is stored, and whose post has failed.
func answerUnseen(t *testing.T, r *rig.Rig) adapters.Message {
	r.Start()
	r.Chat.FailNext(errors.New("down"))
	m := r.Say(rig.Channel, "@bot one")
	rig.Equal(t, "the turn at first", storedOutcome(t, r, m), session.Answered)
	return m
}

func TestATurnThatIsGivenUpDoesNotStayAnsweredWhenTheStoreFalters(t *testing.T) {
	for name, fault := range commitFaults {
		t.Run(name, func(t *testing.T) {
			rig.Test(t, func(t *testing.T, r *rig.Rig) {
				m := answerUnseen(t, r)
				giveUpThrough(t, r, 1, fault)
				r.WantOutcome(m, outcome.GaveUp)
				r.WantNotice(m, "could not finish")
				rig.Equal(t, "the turn", storedOutcome(t, r, m), session.Undelivered)
			})
		})
	}
}

func TestATurnThatIsGivenUpDoesNotStayRunningWhenTheStoreFalters(t *testing.T) {
	for name, fault := range commitFaults {
		t.Run(name, func(t *testing.T) {
			atDesk(t, nil, func(t *testing.T, d *desk) {
				d.callTime = 30 * time.Second
				m, _ := d.ask(calls(`{"n":1}`))
				d.press(rig.Asker, d.request(), "Approve")
				rig.Equal(t, "the turn at first", storedOutcome(t, d.Rig, m), session.Running)
				giveUpThrough(t, d.Rig, 2, fault) // the commit that ends the turn, and then the one that marks it
				wantWords(t, d.last().Text, "could not finish")
				rig.Equal(t, "the turn", storedOutcome(t, d.Rig, m), session.Undelivered)
				d.wantEffects(`{"n":1}`)
			})
		})
	}
}

func TestATurnThatCanNeverBeMarkedDoesNotHoldUpItsSession(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		m := answerUnseen(t, r)
		began := time.Now()
		giveUpThrough(t, r, 1_000_000, store.ErrTooLarge)
		r.WantOutcome(m, outcome.GaveUp)
		r.WantNotice(m, "could not finish")
		if waited := time.Since(began); waited > time.Minute {
			t.Errorf("the session was held for %s", waited)
		}
	})
}
