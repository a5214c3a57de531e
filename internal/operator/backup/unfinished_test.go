package backup

import (
	"testing"

	sessions "github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/test/expect"
)

func TestOnlyTheBackupsCopyOfAWaitingTurnIsMarked(t *testing.T) {
	from, to := newSQLite(t), newSQLite(t)
	at := sessions.Main("parked")
	waiting := sessions.Turn{ID: "t", Outcome: sessions.Waiting, Progress: &sessions.Progress{Stamp: "s"}}
	expect.NoError(t, sessions.NewStore(from).Commit(t.Context(), sessions.Edit{View: sessions.View{Address: at}, Append: []sessions.Turn{waiting}}))
	path := backUp(t, from)
	for range 2 { // a restore can be run again
		expect.NoError(t, restore(t, to, path, false))
	}
	original, err := sessions.NewStore(from).Read(t.Context(), at, 1)
	expect.NoError(t, err)
	restored, err := sessions.NewStore(to).Read(t.Context(), at, 1)
	expect.NoError(t, err)
	equal(t, []bool{original.Tail[0].Progress.FromBackup, restored.Tail[0].Progress.FromBackup}, []bool{false, true})
}
