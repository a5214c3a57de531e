package slack

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/parley/parley/internal/fakes"
)

func TestCallersShareOneLookupEvenIfTheFirstGivesUp(t *testing.T) {
	b := newSender(t)
	hold := b.slack.HoldBefore("users.info")
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	if _, err := b.Person(ctx, general, fakes.SlackMember); !errors.Is(err, context.Canceled) {
		t.Errorf("Person() = %v", err)
	}
	hold.WaitReached()
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if got, err := b.Person(t.Context(), general, fakes.SlackMember); err != nil || got.Name != "member" {
				t.Errorf("Person() = %+v, %v", got, err)
			}
		})
	}
	hold.Release()
	callers.Wait()
	if calls := b.slack.Calls("users.info"); calls != 1 {
		t.Errorf("%d calls", calls)
	}
}

func TestAnExpiredNameIsLookedUpAgain(t *testing.T) {
	b := newSender(t)
	b.timing.profile = 0
	for _, name := range []string{"before", "after"} {
		id := b.slack.AddUser(fakes.SlackUser{ID: "U1", Name: name})
		if got, err := b.Person(t.Context(), general, id); err != nil || got.Name != name {
			t.Errorf("Person() = %+v, %v; want %s", got, err, name)
		}
	}
}

func TestAFailedLookupIsNotRepeatedAtOnce(t *testing.T) {
	b := newSender(t)
	for range 3 {
		if _, err := b.Person(t.Context(), general, "U0NOBODY"); !isRefused(err) {
			t.Errorf("Person() = %v", err)
		}
	}
	if calls := b.slack.Calls("users.info"); calls != 1 {
		t.Errorf("%d calls", calls)
	}
}
