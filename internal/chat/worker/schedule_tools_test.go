package worker_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/internal/tools"
)

const runArguments = `{"a":1}`

func TestEachRunAsksForItsOwnApproval(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.Bot.Stop()
		p := newPlanner(t, d.Rig)
		p.add("hourly")
		d.Model.Next(calls(runArguments), filed, calls(runArguments))
		p.start()
		p.pass(time.Hour)
		rig.Equal(t, "where consent is asked", d.request().Place, firstRunsThread())
		d.wantEffects()
		d.press(rig.Asker, d.request(), "Approve")
		d.wantEffects(runArguments)

		p.pass(time.Hour)
		d.press(rig.Asker, d.request(), "Deny")
		d.wantEffects(runArguments)
	})
}

func TestARunThatIsMadeUpActsUnattendedUnlessABackupWasRestored(t *testing.T) {
	for name, restored := range map[string]bool{"after downtime": false, "after a restore": true} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, nil, func(t *testing.T, d *desk) {
				d.equip("notes", tools.Tool{Name: "write", Schema: json.RawMessage(`{"type":"object"}`), Unattended: true})
				d.Bot.Stop()
				p := newPlanner(t, d.Rig)
				p.add("daily 00:10")
				time.Sleep(time.Hour)
				if restored {
					p.Check(schedule.AfterRestore(t.Context(), p.records))
				}
				d.Model.Next(calls(runArguments))
				p.start()
				p.pass(time.Minute)
				if !restored {
					d.wantEffects(runArguments)
					return
				}
				rig.Equal(t, "where consent is asked", d.request().Place, firstRunsThread())
				d.wantEffects()
			})
		})
	}
}
