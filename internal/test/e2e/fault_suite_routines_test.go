package e2e

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/store"
)

const (
	// routinesPerFault is how many schedules each fault brings. The first runs every minute, and
	// the others once, a second apart. Their number is odd, so both kinds come to every venue.
	routinesPerFault = 5

	countDueInFault = "seen: runs that fell due while a fault was struck"
)

// routine is a schedule, with a channel to itself.
type routine struct {
	*venue
	name    string // what the word in its text begins with
	at      place
	created time.Time
	// once is the time of its only run. It is zero if the routine runs every minute.
	once time.Time
	// stored is set once the store has taken it.
	stored schedule.Schedule
}

// dueUntil lists the times of the routine's runs, without the help of Parley's calendar.
func (r *routine) dueUntil(end time.Time) (due []time.Time) {
	if !r.once.IsZero() {
		if !r.once.After(end) {
			due = append(due, r.once)
		}
		return due
	}
	for at := r.created.Truncate(time.Minute).Add(time.Minute); !at.After(end); at = at.Add(time.Minute) {
		due = append(due, at)
	}
	return due
}

// startRoutines returns at once. Call it from the test's goroutine.
func (s *faultSuite) startRoutines() {
	s.talk.Lock()
	defer s.talk.Unlock()
	now := time.Now().UTC()
	for i := range routinesPerFault {
		number := len(s.routines)
		r := &routine{venue: s.venues[number%len(s.venues)], name: fmt.Sprint("s", number), created: now}
		if i == 0 {
			r.created = now.Add(-2 * time.Minute) // as after downtime, it has one run to skip and one to make up
		} else {
			r.once = now.Truncate(time.Second).Add(time.Duration(i) * time.Second)
		}
		if r.slack != nil && number%3 == 0 {
			r.at = r.newSharedChannel()
		} else {
			r.at = r.newChannel()
		}
		s.routines = append(s.routines, r)
		s.load.Go(func() { s.addSchedule(r) })
	}
}

// stoppedClock is records whose clock shows one time.
type stoppedClock struct {
	store.Records
	at time.Time
}

func (c stoppedClock) Now(context.Context) (time.Time, error) { return c.at, nil }

// addSchedule does what the command does, but with a lower limit on frequency. It goes on
// trying while the store is down.
func (s *faultSuite) addSchedule(r *routine) {
	where := adapters.Place{Workspace: r.workspace, Channel: r.at.channel}
	admin := library.Actor{Author: library.Author{ID: r.platform + ":" + r.admin}, Role: library.Admin, Team: r.team(), Platform: r.platform, Place: where}
	draft := schedule.Draft{Place: where, Rule: when.Rule{Zone: "UTC", At: r.once}, Text: r.name + "n0", Request: r.name}
	if r.once.IsZero() {
		draft.Rule.Cron = []string{"* * * * *"}
	}
	draft.Installation.ID = r.bot
	if r.slack != nil {
		draft.Installation.Workspace = r.workspace
	}
	shelves, err := library.New(s.backend.Records(), nil)
	book := schedule.Book{Records: stoppedClock{s.backend.Records(), r.created}, Library: shelves, MinGap: time.Minute}
	for deadline := time.Now().Add(patience); shelves != nil && time.Now().Before(deadline); {
		r.stored, err = book.Add(s.t.Context(), admin, draft)
		if err == nil || !rest(s.t.Context(), glance) {
			return
		}
	}
	s.t.Errorf("could not add the schedule %s: %v", r.name, err)
}

func (s *faultSuite) countRunsDueSince(began time.Time) {
	for _, r := range s.routines {
		s.counts.add(countDueInFault, len(r.dueUntil(time.Now()))-len(r.dueUntil(began)))
	}
}

// finishRoutines waits until each run that is due by the time that it returns has been queued.
// It leaves one that never is to the audit.
func (s *faultSuite) finishRoutines() (lastDue time.Time) {
	lastDue = time.Now()
	if last := s.routines[len(s.routines)-1].once; last.After(lastDue) {
		lastDue = last
	}
	book := schedule.Book{Records: s.backend.Records()}
	deadline := time.Now().Add(patience / 2)
	for _, r := range s.routines {
		s.until("the schedules to be read", func() bool {
			now, err := book.Get(s.t.Context(), r.stored.Name())
			return err == nil && (now == nil || now.Next.IsZero() || now.Next.At.After(lastDue)) || time.Now().After(deadline)
		})
	}
	return lastDue
}
