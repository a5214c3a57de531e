package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// roomRig is an engine whose model holds each request with an image until it is let go.
// Its images only say that they are large, so the tests move few bytes.
type roomRig struct {
	*rig
	proceed   chan struct{}
	held      atomic.Int64
	blobReads atomic.Int64
}

func newRoomRig(t *testing.T) *roomRig {
	r := &roomRig{proceed: make(chan struct{})}
	r.rig = newRigWithoutServer(t, func(config *Config) {
		config.Models = []ModelConfig{{Name: DefaultModel, Streamer: r}}
		config.Backend = countedBackend{Backend: config.Backend, reads: &r.blobReads}
	})
	return r
}

func (r *roomRig) Stream(ctx context.Context, request llm.Request, _ func(string)) (llm.Reply, error) {
	images := 0
	for _, message := range request.Messages {
		images += len(message.Images)
	}
	if images > 0 {
		r.held.Add(1)
		defer r.held.Add(-1)
		select {
		case <-r.proceed:
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		}
	}
	return llm.Reply{Text: "ok", End: llm.Complete}, nil
}

type countedBackend struct {
	store.Backend
	reads *atomic.Int64
}

func (b countedBackend) Sessions() store.Sessions {
	return countedSessions{Sessions: b.Backend.Sessions(), reads: b.reads}
}

type countedSessions struct {
	store.Sessions
	reads *atomic.Int64
}

func (s countedSessions) Blob(context.Context, string, string) ([]byte, error) {
	s.reads.Add(1)
	return []byte("pixels"), nil
}

// withImages is a question whose images are stored already.
func withImages(count, size int) []session.Message {
	question := said("look")
	for range count {
		question[0].Files = append(question[0].Files, session.File{Type: "image/png", Size: size, Blob: NewRef()})
	}
	return question
}

// threadWith returns a new session whose one turn had so many images.
func (r *roomRig) threadWith(count, size int) locate.Location {
	r.at = locate.Outside("", NewRef(), "")
	r.store(append(withImages(count, size), session.Message{Role: session.Assistant, Text: "ok"})...)
	return r.at
}

// begin runs a turn until it has ended or cannot go on.
func (r *roomRig) begin(ctx context.Context, request Request) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := r.Ask(ctx, request)
		ended <- err
	}()
	synctest.Wait()
	return ended
}

func (r *roomRig) followUp(at locate.Location) <-chan error {
	return r.begin(r.t.Context(), Request{At: at, Input: said("and?")})
}

// fillBudget begins three turns, which leave no room.
func (r *roomRig) fillBudget() (turns []<-chan error) {
	for range 3 {
		turns = append(turns, r.followUp(r.threadWith(2, document.MaxImageBytes)))
	}
	same(r.t, "turns at the model", r.held.Load(), 3)
	return turns
}

// finish lets all turns through, and wants them answered and the budget whole.
func (r *roomRig) finish(turns ...<-chan error) {
	r.t.Helper()
	close(r.proceed)
	for _, ended := range turns {
		if err := <-ended; err != nil {
			r.t.Error(err)
		}
	}
	if !r.sharedFiles.TryAcquire(sharedFileBytes) || !r.reservedFiles.TryAcquire(reservedFileBytes) {
		r.t.Error("a turn has kept its room")
	}
}

func TestTurnsWithFilesWaitForRoomWhilePlainQuestionsPass(t *testing.T) {
	for name, request := range map[string]func(*roomRig) Request{
		"new files": func(*roomRig) Request {
			return Request{At: locate.Outside("", "new", ""), Input: withImages(2, document.MaxImageBytes)}
		},
		"no session": func(*roomRig) Request { return Request{Input: withImages(2, document.MaxImageBytes)} },
		"a follow-up": func(r *roomRig) Request {
			return Request{At: r.threadWith(1, document.MaxImageBytes), Input: said("and?")}
		},
		"a retry": func(r *roomRig) Request { return Request{At: r.threadWith(1, document.MaxImageBytes), Retry: true} },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRoomRig(t)
				turns := r.fillBudget()
				turns = append(turns, r.begin(t.Context(), request(r)))
				same(t, "turns at the model", r.held.Load(), 3)
				same(t, "files loaded", r.blobReads.Load(), 6)

				plain := r.followUp(r.threadWith(0, 0))
				same(t, "plain questions that have ended", len(plain), 1)

				r.proceed <- struct{}{}
				synctest.Wait()
				same(t, "turns at the model once one has ended", r.held.Load(), 3)
				r.finish(append(turns, plain)...)
			})
		})
	}
}

func TestAFollowUpWithSmallFilesDoesNotWaitBehindLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoomRig(t)
		turns := append(r.fillBudget(), r.followUp(r.threadWith(2, document.MaxImageBytes)), r.followUp(r.threadWith(1, 300<<10)))
		same(t, "turns at the model", r.held.Load(), 4)
		r.finish(turns...)
	})
}

func TestATurnLargerThanTheBudgetRunsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoomRig(t)
		huge := r.followUp(r.threadWith(1, 2*sharedFileBytes))
		next := r.followUp(r.threadWith(1, document.MaxImageBytes))
		same(t, "turns at the model", r.held.Load(), 1)
		r.finish(huge, next)
	})
}

func TestAWaitingTurnKeepsItsLeaseAndItsTimeoutAndCanBeEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoomRig(t)
		all := Attempt{engine: r.Engine}
		if err := all.ReserveFiles(t.Context(), &Request{}, sharedFileBytes); err != nil {
			t.Fatal(err)
		}
		ctx, handOver := context.WithCancelCause(t.Context())
		abandoned := r.begin(ctx, Request{At: r.threadWith(1, document.MaxImageBytes), Input: said("and?")})
		patient := r.threadWith(1, document.MaxImageBytes)
		waiting := r.followUp(patient)

		time.Sleep(3 * max(r.config.Timeout, r.config.Lease))
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := r.Hold(brief, patient.Session, func(context.Context) error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("taking the session of a waiting turn: %v", err)
		}
		cause := errors.New("handed over")
		handOver(cause)
		if err := <-abandoned; !errors.Is(err, cause) {
			t.Errorf("the abandoned turn ended with %v", err)
		}
		all.room.release()
		r.finish(waiting)
	})
}

// Each of these would hold 20 MiB and want 40 more, if it took its room in two steps.
func TestReservingCoversTheHistoryAndGivesBackWhatIsNotNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoomRig(t)
		request := Request{At: r.threadWith(4, document.MaxImageBytes), Input: said("and?")}
		attempt := Attempt{View: r.view(), engine: r.Engine}
		if err := attempt.ReserveFiles(t.Context(), &request, document.MaxTotalBytes); err != nil {
			t.Fatal(err)
		}
		other := r.followUp(r.threadWith(2, document.MaxImageBytes))
		same(t, "turns at the model while the first one downloads", r.held.Load(), 0)

		first := make(chan error, 1)
		go func() {
			_, err := attempt.Answer(t.Context(), &request)
			attempt.room.release()
			first <- err
		}()
		synctest.Wait()
		same(t, "turns at the model once nothing was downloaded", r.held.Load(), 2)
		r.finish(first, other)
	})
}

func TestMeasuringAPromptLoadsNoFilesAndShowingOneWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoomRig(t)
		turns := r.fillBudget()
		at := r.threadWith(2, document.MaxImageBytes)
		if size := must(r.MeasurePrompt(t.Context(), r.view(), Request{At: at})); size.Tokens < 2000 {
			t.Errorf("the images are missing from the %d tokens", size.Tokens)
		}
		shown := make(chan error, 1)
		go func() {
			_, err := r.DryRun(t.Context(), Request{At: at, Input: said("and?")})
			shown <- err
		}()
		synctest.Wait()
		same(t, "files loaded", r.blobReads.Load(), 6)
		r.finish(append(turns, shown)...)
	})
}
