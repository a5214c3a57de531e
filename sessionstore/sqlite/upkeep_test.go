package sqlite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
)

func TestSweepRemovesJustWhatHasExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, path := t.Context(), newPath(t)
		fill := func(name string, counters int) {
			s, err := open(ctx, path)
			expect.NoError(t, err)
			o := offer(name, name)
			o.Follow = &queue.Follow{Lane: o.Lane, Key: name, Value: o.Entry.Payload}
			_, err = s.Queue().Enqueue(ctx, o)
			expect.NoError(t, err)
			_, err = s.Queue().Acquire(ctx, queue.Hold{Session: "empty " + name, Token: "t"}, 0)
			expect.NoError(t, err)
			_, _, err = s.Meters().Reserve(ctx, store.Slot{Pool: name, Holder: "h", Limit: 1, TTL: time.Hour})
			expect.NoError(t, err)
			tally := store.Tally{ID: "1", Sheet: name, TTL: time.Hour, Deltas: map[string]int64{}}
			for i := range counters {
				tally.Deltas[fmt.Sprint(i)] = 1
			}
			expect.NoError(t, s.Meters().Add(ctx, tally))
			expect.NoError(t, s.Close())
		}
		fill("old", 2*sweepBatch+1)
		time.Sleep(queue.FollowMemory)
		fill("new", 1)

		openAt(t, path)
		synctest.Wait()
		// Both entries still wait, and the new empty session is still its holder's.
		want := map[string]int{"entries": 2, "backlogs": 3, "outcomes": 1, "follows": 1, "slots": 1, "tallies": 1, "sheets": 1, "counters": 1}
		got, db := map[string]int{}, rawDB(t, path)
		for table := range want {
			var rows int
			expect.NoError(t, db.QueryRow(`SELECT count(*) FROM `+table).Scan(&rows))
			got[table] = rows
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestDeletedTextLeavesTheDisk(t *testing.T) {
	for name, settle := range map[string]func(*backend) error{
		"after two seconds": func(*backend) error { time.Sleep(2 * time.Second); return nil },
		"at Close":          (*backend).Close,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, path := t.Context(), newPath(t)
				s := openAt(t, path)
				peer, err := open(ctx, path) // stays open, so that closing alone removes no log
				expect.NoError(t, err)
				defer func() { expect.NoError(t, peer.Close()) }()
				_, readErr := peer.Records().Tables(ctx)
				expect.NoError(t, readErr)
				synctest.Wait()
				small, large := json.RawMessage(`"confidential"`), json.RawMessage(`"`+strings.Repeat("confidential ", 2000)+`"`)
				o := offer("s", "m1")
				o.Entry.Payload = small
				_, err = s.Queue().Enqueue(ctx, o)
				expect.NoError(t, err)
				expect.NoError(t, s.Sessions().Commit(ctx, store.Commit{
					ID: "s", Head: small, Blobs: map[string][]byte{"b": large},
					Threads: []store.ThreadChange{{Name: "main", Head: small, Append: []json.RawMessage{small, large}}},
				}))
				expect.NoError(t, s.emptyLog(ctx))
				expect.NoError(t, s.Records().Write(ctx, "t", store.Change{Name: "r", Value: small}))
				if !holdsText(t, path) || !holdsText(t, path+"-wal") {
					t.Fatal("the text is not in both files to begin with")
				}

				hold := queue.Hold{Session: "s", Token: "t"}
				_, err = s.Queue().Acquire(ctx, hold, time.Hour)
				expect.NoError(t, err)
				_, err = s.Queue().Finish(ctx, hold, map[string]string{"m1": "answered"})
				expect.NoError(t, err)
				expect.NoError(t, s.Sessions().Delete(ctx, "s", 1))
				expect.NoError(t, s.Records().Write(ctx, "t", store.Change{Name: "r", Version: 1}))
				expect.NoError(t, settle(s))
				if holdsText(t, path) || holdsText(t, path+"-wal") {
					t.Error("the text is still on the disk")
				}
			})
		})
	}
}

func holdsText(t *testing.T, path string) bool {
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return bytes.Contains(data, []byte("confidential"))
}

func TestAFinishedEntryLeavesTheDiskWithinAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, path := t.Context(), newPath(t)
		s, o, hold := openAt(t, path), offer("s", "m1"), queue.Hold{Session: "s", Token: "t"}
		o.Entry.Payload = json.RawMessage(`"confidential"`)
		_, err := s.Queue().Enqueue(ctx, o)
		expect.NoError(t, err)
		_, err = s.Queue().Acquire(ctx, hold, time.Hour)
		expect.NoError(t, err)
		_, err = s.Queue().Finish(ctx, hold, map[string]string{"m1": "withdrawn"})
		expect.NoError(t, err)
		time.Sleep(upkeepInterval + time.Second)
		if holdsText(t, path) || holdsText(t, path+"-wal") {
			t.Error("the text is still on the disk")
		}
	})
}

// Every answer in chat replaces its turn, to record its messages. That must not empty the log each second.
func TestOnlyAReplacementThatMayLoseTextCountsAsARemoval(t *testing.T) {
	commit := store.Commit{Threads: []store.ThreadChange{{Name: "main", Replace: map[int]json.RawMessage{0: []byte(`{}`)}}}}
	expect.Equal(t, removesText(commit), true)
	commit.KeepsText = true
	expect.Equal(t, removesText(commit), false)
	commit.Threads[0].Remove = true
	expect.Equal(t, removesText(commit), true)
}
