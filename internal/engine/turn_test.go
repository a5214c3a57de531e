package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/lease"
	"github.com/parley/parley/internal/store/queue"
)

// fenceRig is an engine whose model numbers its answers, and whose store notes each read
// and commit. A test can cut into a turn once in the model, and once around a commit.
type fenceRig struct {
	*rig
	answers int
	steps   []string

	inModel      func()
	aroundCommit func(commit func() error) error
}

func fenceTest(t *testing.T, test func(*testing.T, *fenceRig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &fenceRig{}
		r.rig = newRigWithoutServer(t, func(config *Config) {
			config.Models = []ModelConfig{{Name: DefaultModel, Streamer: r}}
			config.Backend = watchedBackend{Backend: config.Backend, rig: r}
		})
		test(t, r)
	})
}

func (r *fenceRig) Stream(context.Context, llm.Request, func(string)) (llm.Reply, error) {
	r.steps = append(r.steps, "answer")
	r.answers++
	reply := llm.Reply{Text: fmt.Sprint("answer ", r.answers), End: llm.Complete}
	if interrupt := r.inModel; interrupt != nil {
		r.inModel = nil
		interrupt()
	}
	return reply, nil
}

type watchedBackend struct {
	store.Backend
	rig *fenceRig
}

func (b watchedBackend) Sessions() store.Sessions {
	return watchedSessions{Sessions: b.Backend.Sessions(), rig: b.rig}
}

type watchedSessions struct {
	store.Sessions
	rig *fenceRig
}

func (s watchedSessions) Read(ctx context.Context, id, thread string, tail int) (store.View, error) {
	s.rig.steps = append(s.rig.steps, "read")
	return s.Sessions.Read(ctx, id, thread, tail)
}

func (s watchedSessions) Commit(ctx context.Context, change store.Commit) error {
	s.rig.steps = append(s.rig.steps, "commit")
	commit := func() error { return s.Sessions.Commit(ctx, change) }
	around := s.rig.aroundCommit
	if around == nil {
		return commit()
	}
	s.rig.aroundCommit = nil
	return around(commit)
}

// takeSession returns a lease, and a function that loses it without its holder being told.
func (r *fenceRig) takeSession() (held *lease.Lease, lose func()) {
	q := &tokenQueue{Queue: r.Queue}
	held = must(lease.NewKeeper(q, time.Minute).Acquire(r.t.Context(), r.at.Session))
	r.t.Cleanup(func() { _ = held.Release(queue.Release{}) })
	return held, func() {
		if err := r.Queue.Release(r.t.Context(), q.hold, queue.Release{}); err != nil {
			r.t.Fatal(err)
		}
	}
}

// tokenQueue remembers the hold that was last asked for.
type tokenQueue struct {
	queue.Queue
	hold queue.Hold
}

func (q *tokenQueue) Acquire(ctx context.Context, hold queue.Hold, ttl time.Duration) (bool, error) {
	q.hold = hold
	return q.Queue.Acquire(ctx, hold, ttl)
}

// turn is an attempt at the one turn that these tests ask for.
func (r *fenceRig) turn(held *lease.Lease) Turn {
	turn := waitedTurn(Request{At: r.at, Turn: "1", Input: said("question")})
	turn.Lease = held
	turn.Renew = func(ctx context.Context) error {
		r.steps = append(r.steps, "renew")
		return held.Confirm(ctx)
	}
	return turn
}

func (r *fenceRig) runAsNewHolder() (answer string) {
	held, _ := r.takeSession()
	defer func() { _ = held.Release(queue.Release{}) }()
	return must(r.Run(r.t.Context(), r.turn(held))).Turn.Answer()
}

func (r *fenceRig) storedAnswers() (answers []string) {
	for _, turn := range r.view().Tail {
		answers = append(answers, turn.Answer())
	}
	return answers
}

func TestATurnReadsThenRenewsThenAnswersThenCommits(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		r.runAsNewHolder()
		same(t, "the steps", r.steps, []string{"read", "renew", "answer", "commit"})
	})
}

func TestAStoredTurnIsNeitherAdmittedNorAnsweredAgain(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		r.runAsNewHolder()
		held, _ := r.takeSession()
		turn := r.turn(held)
		turn.Prepare = func(context.Context, session.View) (bool, error) { return false, errors.New("asked to admit") }
		same(t, "the result", must(r.Run(t.Context(), turn)).Turn.Answer(), "answer 1")
		same(t, "the stored answers", r.storedAnswers(), []string{"answer 1"})
	})
}

func TestAWriteWhileAdmittingIsFollowedByAnotherReadAndRenewal(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		held, _ := r.takeSession()
		turn := r.turn(held)
		turn.Prepare = func(context.Context, session.View) (bool, error) {
			r.storeQuestion("earlier")
			r.steps = nil
			return true, nil
		}
		must(r.Run(t.Context(), turn))
		same(t, "the steps after the write", r.steps, []string{"read", "renew", "answer", "commit"})
	})
}

func TestAWorkerThatLostItsLeaseBeforeReadingAsksNoModel(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		held, lose := r.takeSession()
		lose()
		r.takeSession()
		_, err := r.Run(t.Context(), r.turn(held))
		same(t, "the lease is reported lost", errors.Is(err, queue.ErrLost), true)
		same(t, "the steps", r.steps, []string{"read", "renew"})
	})
}

func TestACommitThatLandsAfterItsSuccessorsStoresNothing(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		held, lose := r.takeSession()
		r.aroundCommit = func(commit func() error) error {
			lose()
			r.runAsNewHolder()
			return commit()
		}
		_, err := r.Run(t.Context(), r.turn(held))
		same(t, "the lease is reported lost", errors.Is(err, queue.ErrLost), true)
		same(t, "the stored answers", r.storedAnswers(), []string{"answer 2"})
	})
}

func TestASuccessorThatLosesTheRaceReturnsTheWinnersTurn(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		held, lose := r.takeSession()
		r.aroundCommit = func(commit func() error) (err error) {
			lose()
			r.inModel = func() { err = commit() }
			same(t, "the successor's result", r.runAsNewHolder(), "answer 1")
			return err
		}
		must(r.Run(t.Context(), r.turn(held)))
		same(t, "the stored answers", r.storedAnswers(), []string{"answer 1"})
	})
}

func TestACommitWhoseResponseIsLostIsStoredOnce(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		r.aroundCommit = func(commit func() error) error { return errors.Join(commit(), errors.New("connection reset")) }
		same(t, "the result", r.runAsNewHolder(), "answer 1")
		same(t, "the stored answers", r.storedAnswers(), []string{"answer 1"})
	})
}

func TestATurnGoesOnTopOfAChangeThatWasMadeWithoutTheLease(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		r.inModel = func() { r.edit(func(edit *session.Edit) { edit.Head.State = json.RawMessage(`{"topic":"kept"}`) }) }
		r.runAsNewHolder()
		same(t, "the stored answers", r.storedAnswers(), []string{"answer 1"})
		has(t, string(r.view().Head.State), "kept")
	})
}

func TestAnUnstoredTurnTouchesNoSession(t *testing.T) {
	fenceTest(t, func(t *testing.T, r *fenceRig) {
		must(r.Ask(t.Context(), Request{At: r.at, Unstored: &session.View{Address: r.at.Address}, Input: said("question")}))
		same(t, "the steps", r.steps, []string{"answer"})
	})
}
