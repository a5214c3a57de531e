package worker_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/rig"
)

// firstLogBackend runs a function before the first write of a thread's log, which fails if that does.
type firstLogBackend struct {
	store.Backend
	records *firstLogRecords
}

func (b firstLogBackend) Records() store.Records { return b.records }

type firstLogRecords struct {
	store.Records
	before chan func() error
}

func (r *firstLogRecords) Write(ctx context.Context, table string, changes ...store.Change) error {
	if table == heard.Table {
		select {
		case before := <-r.before:
			if err := before(); err != nil {
				return err
			}
		default:
		}
	}
	return r.Records.Write(ctx, table, changes...)
}

func startWithFirstLog(t *testing.T, r *rig.Rig, before func() error) *talk {
	t.Helper()
	records := &firstLogRecords{Records: r.Backend.Records(), before: make(chan func() error, 1)}
	records.before <- before
	r.Backend = firstLogBackend{r.Backend, records}
	c := &talk{Rig: r, t: t, screen: &rig.Screen{}, thread: rig.Channel}
	r.Start(c.screen.Readable)
	return c
}

func TestTheModelIsAskedWhileANewThreadsLogIsOpened(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		c := startWithFirstLog(t, r, func() error {
			time.Sleep(time.Second)
			return nil
		})
		c.Model.Next(rig.Answer{Rest: "Noted."})
		c.thread = rig.ThreadOf(c.Deliver(c.write(rig.Asker, "@bot one")))
		synctest.Wait()
		rig.Equal(t, "calls of the model before the log is stored", c.Model.Calls(), 1)
		rig.Equal(t, "answers before the log is stored", len(c.Chat.Texts(c.thread)), 0)
		c.Settle()
		c.remark("a remark")
		c.screen.Limit(true)
		c.ask("two")
		c.wantTimes("a remark", c.prompt(), 1)
	})
}

func TestAThreadWhoseLogCouldNotBeOpenedIsReadFromThePlatform(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		c := startWithFirstLog(t, r, func() error { return errors.New("the store is down") })
		c.thread = rig.ThreadOf(c.ask("one"))
		rig.Equal(t, "the answer", c.answer(), "Noted.")
		c.remark("later remark")
		c.spendChecks()
		c.ask("two")
		c.wantTimes("later remark", c.prompt(), 1)
	})
}
