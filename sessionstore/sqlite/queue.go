package sqlite

import (
	"context"
	"encoding/json"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

type fileQueue struct{ *backend }

func (q fileQueue) Enqueue(ctx context.Context, offer queue.Offer) (queue.Admission, error) {
	return q.enqueue(ctx, offer, 0)
}

func (q fileQueue) enqueue(ctx context.Context, offer queue.Offer, age time.Duration) (queue.Admission, error) {
	return within(ctx, q.write, "enqueue", func(tx *transaction) queue.Admission { return admit(tx, offer, age) })
}

func (q fileQueue) EnqueueAndClaim(ctx context.Context, offer queue.Offer, claim queue.Claim) (admission queue.Admission, leases []queue.Lease, err error) {
	err = q.write(ctx, "enqueue", func(tx *transaction) {
		if admission = admit(tx, offer, 0); admission == queue.Accepted {
			leases = claimDue(tx, claim)
		}
	})
	if err != nil {
		return 0, nil, err
	}
	return admission, leases, nil
}

func admit(tx *transaction, offer queue.Offer, age time.Duration) queue.Admission {
	switch {
	case one[bool](tx, `SELECT TRUE FROM outcomes WHERE id = ? AND expires > ?`, offer.Entry.ID, tx.now):
		return queue.Duplicate
	case offer.Unless != "" && one[bool](tx, `SELECT TRUE FROM outcomes WHERE id = ? AND expires > ? AND is_note`, offer.Unless, tx.now):
		return queue.Withheld
	case one[int](tx, `SELECT depth FROM backlogs WHERE session = ?`, offer.Session) >= offer.SessionDepth:
		remember(tx, offer.Entry.ID, queue.OutcomeFull)
		return queue.SessionFull
	case one[int](tx, `SELECT entries FROM totals WHERE id = 1`) >= offer.TotalDepth:
		remember(tx, offer.Entry.ID, queue.OutcomeFull)
		return queue.QueueFull
	}
	remember(tx, offer.Entry.ID, queue.OutcomeQueued)
	tx.exec(`INSERT INTO backlogs (session, lane, due) VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET lane = ?2, due = max(due, ?3) WHERE depth = 0`, offer.Session, offer.Lane, tx.now)
	tx.exec(`INSERT INTO entries (session, id, enqueued, payload) VALUES (?, ?, ?, ?)`,
		offer.Session, offer.Entry.ID, tx.after(-age), offer.Entry.Payload)
	if offer.Follow != nil {
		setFollow(tx, *offer.Follow)
	}
	return queue.Accepted
}

func remember(tx *transaction, id, outcome string) {
	tx.exec(`REPLACE INTO outcomes (id, outcome, is_note, expires) VALUES (?, ?, FALSE, ?)`, id, outcome, tx.after(queue.Memory))
}

func (q fileQueue) Note(ctx context.Context, id, outcome string) error {
	return q.write(ctx, "note outcome", func(tx *transaction) {
		tx.exec(`INSERT INTO outcomes (id, outcome, is_note, expires) VALUES (?1, ?2, TRUE, ?3)
			ON CONFLICT DO UPDATE SET outcome = ?2, is_note = TRUE, expires = ?3 WHERE is_note OR expires <= ?4`,
			id, outcome, tx.after(queue.Memory), tx.now)
	})
}

func (q fileQueue) Outcome(ctx context.Context, id string) (string, error) {
	return within(ctx, q.read, "read outcome", func(tx *transaction) string {
		return one[string](tx, `SELECT outcome FROM outcomes WHERE id = ? AND expires > ?`, id, tx.now)
	})
}

func (q fileQueue) Signal(ctx context.Context, session, signal string) (bool, error) {
	return within(ctx, q.write, "signal session", func(tx *transaction) bool {
		return tx.exec(`UPDATE backlogs SET signal = ? WHERE session = ? AND depth > 0`, signal, session) > 0
	})
}

func (q fileQueue) Stats(ctx context.Context) (stats queue.Stats, err error) {
	err = q.read(ctx, "read queue stats", func(tx *transaction) {
		tx.row(`SELECT entries, sessions FROM totals WHERE id = 1`).into(&stats.Entries, &stats.Sessions)
		stats.Oldest = one[time.Duration](tx, `SELECT max(? - enqueued, 0) * 1000 FROM entries WHERE sequence = (SELECT min(sequence) FROM entries)`, tx.now)
	})
	return stats, err
}

func (q fileQueue) Sessions(ctx context.Context) (backlogs []queue.Backlog, err error) {
	err = q.read(ctx, "list queued sessions", func(tx *transaction) {
		backlogs = collect(tx, func(b *queue.Backlog) []any { return []any{&b.Lane, &b.Session, nullable(&b.Checkpoint)} },
			`SELECT lane, session, checkpoint FROM backlogs WHERE depth > 0`)
		for i := range backlogs {
			backlogs[i].Entries = readEntries(tx, backlogs[i].Session)
		}
	})
	return backlogs, err
}

// readEntries gives an age of 0 after the clock was set back.
func readEntries(tx *transaction, session string) []queue.Entry {
	return collect(tx, func(e *queue.Entry) []any { return []any{&e.ID, nullable(&e.Payload), &e.Age} },
		`SELECT id, payload, max(? - enqueued, 0) * 1000 FROM entries WHERE session = ? ORDER BY sequence`, tx.now, session)
}

// nullable lets a value be scanned from NULL, which only a plain []byte can.
func nullable(value *json.RawMessage) *[]byte { return (*[]byte)(value) }

func (q fileQueue) Followed(ctx context.Context, key string) (json.RawMessage, error) {
	return within(ctx, q.read, "read follow", func(tx *transaction) json.RawMessage {
		return one[json.RawMessage](tx, `SELECT value FROM follows WHERE key = ? AND expires > ?`, key, tx.now)
	})
}

func (q fileQueue) SetFollow(ctx context.Context, follow queue.Follow) error {
	return q.write(ctx, "set follow", func(tx *transaction) { setFollow(tx, follow) })
}

func setFollow(tx *transaction, follow queue.Follow) {
	if follow.Value == nil {
		tx.exec(`DELETE FROM follows WHERE key = ?`, follow.Key)
		return
	}
	tx.exec(`REPLACE INTO follows (key, lane, expires, value) VALUES (?, ?, ?, ?)`,
		follow.Key, follow.Lane, tx.after(queue.FollowMemory), follow.Value)
}

func (q fileQueue) RecentFollows(ctx context.Context, lane string, offset, limit int) ([]queue.Follow, error) {
	return within(ctx, q.read, "list follows", func(tx *transaction) []queue.Follow {
		return collect(tx, func(f *queue.Follow) []any { return []any{&f.Lane, &f.Key, &f.Value} },
			`SELECT lane, key, value FROM follows WHERE lane = ? AND expires > ?
			ORDER BY sequence DESC LIMIT max(?, 0) OFFSET max(?, 0)`, lane, tx.now, limit, offset)
	})
}
