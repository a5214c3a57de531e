package engine

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/session"
)

// The budget bounds the bytes of files that an engine's turns have in memory at once.
// Turns get room in the order in which they asked, so a large one is not starved.
//
// It counts the bytes of files as they are stored. A turn needs several times
// as much memory, for the request to the model and for the collector's headroom, so
// run the benchmarks in internal/test/bench/files_test.go after changing these.
const (
	// sharedFileBytes fits three turns with two of the largest images each, or one
	// with those two and four earlier ones.
	sharedFileBytes = 60 << 20
	// reservedFileBytes are for turns of up to smallTurnBytes alone, so that a follow-up
	// in a thread that once had a screenshot does not wait behind large uploads.
	reservedFileBytes = 4 << 20
	smallTurnBytes    = 1 << 20
)

// room is one turn's share of the budget for files. The zero value holds nothing.
// It is not safe for concurrent use.
type room struct {
	pool  *semaphore.Weighted
	bytes int64
}

// release gives the room back. It may be called more than once.
func (r *room) release() { r.shrink(0) }

func (r *room) shrink(bytes int64) {
	if bytes < r.bytes {
		r.pool.Release(r.bytes - bytes)
		r.bytes = bytes
	}
}

// fitRoom makes the room the given size, and waits if it has to grow. A turn that is larger
// than the budget gets all of it, and so runs alone.
func (e *Engine) fitRoom(ctx context.Context, room *room, size int, turn string) error {
	bytes := int64(min(size, sharedFileBytes))
	if bytes <= room.bytes {
		room.shrink(bytes)
		return nil
	}
	// Turns that waited with part of their room in hand could wait for each other for ever.
	room.release()
	pool := e.sharedFiles
	taken := pool.TryAcquire(bytes)
	if !taken && bytes <= smallTurnBytes {
		pool = e.reservedFiles
		taken = pool.TryAcquire(bytes)
	}
	if !taken {
		e.config.Logger.Info("turn waits for room for its files", "ref", turn, "bytes", bytes)
		if err := pool.Acquire(ctx, bytes); err != nil {
			return context.Cause(ctx)
		}
	}
	room.pool = pool
	room.bytes = bytes
	return nil
}

// ReserveFiles waits until the turn has room for files of up to incoming bytes, which
// the caller then fetches, and for the files that it may load from its history.
// Answer gives back what the turn proves not to need. It fails only when ctx ends.
func (a *Attempt) ReserveFiles(ctx context.Context, request *Request, incoming int) error {
	// The tokens left for the history are not known yet, so assume that all of it fits.
	limits := prompt.Limits{Budget: prompt.Budget{Messages: a.engine.config.Budget.Messages, Tokens: math.MaxInt32}}
	history := prompt.Fit(prompt.Prompt{Chat: request.isChat()}, prompt.Thread{View: a.View}, limits).History
	most := (&prompt.Prompt{History: history, Current: request.Input}).FileBytes() + incoming
	return a.engine.fitRoom(ctx, &a.room, most, request.Turn)
}

// load waits for room, and reads the attachments that the prompt holds, and no others.
func (c *caller) load(ctx context.Context) error {
	e, fitted := c.engine, &c.sending.fitted
	// The turn's own files stay in memory until they are stored, even if the prompt lacks them.
	held := prompt.Prompt{History: fitted.History, Current: c.sending.whole.Current}
	if err := e.fitRoom(ctx, c.room, held.FileBytes(), c.ref); err != nil {
		return err
	}
	for i := range fitted.History {
		if err := c.loadFiles(ctx, fitted.History[i].Messages); err != nil {
			return err
		}
	}
	return c.loadFiles(ctx, fitted.Current)
}

func (c *caller) loadFiles(ctx context.Context, messages []session.Message) (err error) {
	for i := range messages {
		files := slices.Clone(messages[i].Files)
		for j := range files {
			if files[j].Content, err = c.engine.Sessions.Content(ctx, c.session, files[j]); err != nil {
				return err
			}
		}
		messages[i].Files = files
	}
	return nil
}
