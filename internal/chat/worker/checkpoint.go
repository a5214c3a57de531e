package worker

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/queue"
)

// firstTrackedFormat is the first whose workers keep what reply.Posted.Tracked promises.
const firstTrackedFormat = 2

// checkpoint is what an attempt leaves for the next, as stored.
type checkpoint struct {
	// Anchor is the entry that the work began with. It fixes the turn's ID, even
	// if an earlier message turns up late.
	Anchor string `json:"anchor"`
	// Tried are the entries that an attempt has worked on.
	Tried []string `json:"tried,omitempty"`
	// Spares are the attempts past the cap that have begun.
	Spares []int        `json:"spares,omitempty"`
	Reply  reply.Posted `json:"reply,omitzero"`
	// FailedMarks counts the store's refusals to mark the turn, once it is given up.
	FailedMarks int `json:"failed_marks,omitempty"`
	// Result is kept once a command has run or the entry is refused, so that neither
	// is decided again. Outcome is what the entry then ends as.
	Result  *command.Result `json:"result,omitempty"`
	Outcome string          `json:"outcome,omitempty"`
	// Recorded is set once the turn has a record of its calls, from which point any may have run.
	Recorded bool `json:"recorded,omitempty"`
	// Request is the one that the anchor decides, once its author's right has been checked.
	Request *consent.Request `json:"request,omitempty"`
	// RunShown says where a scheduled run's answer goes, once that is chosen.
	RunShown string `json:"run_shown,omitempty"`
}

// Save renews the lease and stores the job's progress.
func (j *job) Save(ctx context.Context) error {
	j.progress.Reply = j.reply.Posted
	j.progress.Tried = j.batchIDs()
	encoded, err := json.Marshal(j.progress)
	if err != nil {
		return err
	}
	return j.held.Checkpoint(ctx, encoded)
}

// isResumed reports whether an earlier worker has had the job.
func (j *job) isResumed() bool { return j.held.Claimed.Checkpoint != nil || j.held.Claimed.Attempt > 1 }

// resume tells the reply what an earlier worker may have posted.
func (j *job) resume() {
	posted := j.progress.Reply
	if saved := j.held.Claimed.Checkpoint; saved == nil {
		posted.Tracked = !j.isResumed() || j.anchor.Format >= firstTrackedFormat
		posted.FromBackup = j.anchor.Restored
	} else if queue.IsRestored(saved) {
		posted.FromBackup = true
	}
	j.reply.BelongTo(j, posted, j.isResumed())
	if j.isResumed() {
		j.worker.Engine.Observer.Takeover(j.at.Platform)
	}
	if posted.FromBackup {
		// A reply in chat vouches only for the messages that its turn can have held.
		tried := j.progress.Tried
		j.wholeBatch = slices.Clone(j.batch)
		j.batch = slices.DeleteFunc(j.batch, func(e entry.Entry) bool {
			return e.ID != j.anchor.ID && (!e.Restored || len(tried) > 0 && !slices.Contains(tried, e.ID))
		})
	}
}

// answeredSinceBackup reports whether a restored entry, of whose answer the store knows
// nothing, has a finished reply in chat.
func (j *job) answeredSinceBackup(ctx context.Context) (bool, error) {
	if j.reply.Posted.FromBackup && j.isAnsweringRun() {
		if answered, err := j.headingHasAnswer(ctx); answered || err != nil {
			return answered, err
		}
	}
	if !j.reply.Posted.FromBackup || j.worker.Queue.Adapter.Finder == nil {
		return false, nil
	}
	finished, err := j.reply.AdoptFromChat(ctx)
	if j.shouldStopDelivering(err, j.anchor.Age) {
		return false, nil // the delivery meets the same trouble, and settles it
	}
	if err != nil {
		return false, err
	}
	if finished {
		j.addCovered()
		return true, nil
	}
	j.batch = j.wholeBatch
	return false, j.Save(ctx)
}

// addCovered gives back to the batch the messages that the reply in chat says it answers. A
// takeover after the backup can have merged them into the turn.
func (j *job) addCovered() {
	tried := j.batchIDs()
	for _, e := range j.wholeBatch {
		if !slices.Contains(tried, e.ID) && slices.Contains(j.reply.Covers, entry.Ref(e.ID)) {
			j.batch = append(j.batch, e)
		}
	}
}

// coveredBy returns the refs of the waiting messages that a turn answers besides the anchor.
func (j *job) coveredBy(turn session.Turn) (refs []string) {
	for _, e := range j.waiting {
		if e.ID != j.anchor.ID && turn.Holds(e.ID) {
			refs = append(refs, entry.Ref(e.ID))
		}
	}
	return refs
}
