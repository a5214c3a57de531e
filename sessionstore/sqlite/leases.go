package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

func (q fileQueue) Claim(ctx context.Context, claim queue.Claim) ([]queue.Lease, error) {
	// Workers poll, so look before taking the lock that every process shares.
	idle, err := within(ctx, q.read, "claim", func(tx *transaction) bool { return len(findDue(tx, claim.Lanes, min(claim.Max, 1))) == 0 })
	if err != nil || idle {
		return nil, err
	}
	return within(ctx, q.write, "claim", func(tx *transaction) []queue.Lease { return claimDue(tx, claim) })
}

func claimDue(tx *transaction, claim queue.Claim) (leases []queue.Lease) {
	for _, due := range findDue(tx, claim.Lanes, claim.Max) {
		lease := queue.Lease{Backlog: queue.Backlog{Session: due.session, Entries: readEntries(tx, due.session)}}
		tx.row(`UPDATE backlogs SET token = ?1, claimed_by = ?1, due = ?2, attempts = attempts + 1 WHERE session = ?3
			RETURNING lane, attempts, signal, checkpoint`, claim.Token, tx.after(claim.TTL), due.session).
			into(&lease.Lane, &lease.Attempt, &lease.Signal, nullable(&lease.Checkpoint))
		leases = append(leases, lease)
	}
	return leases
}

type dueSession struct {
	session string
	since   int64
}

// findDue asks lane by lane, as the index is in order only within one.
func findDue(tx *transaction, lanes []string, limit int) (due []dueSession) {
	limit = max(limit, 0)
	for _, lane := range slices.Compact(slices.Sorted(slices.Values(lanes))) {
		due = append(due, collect(tx, func(d *dueSession) []any { return []any{&d.session, &d.since} },
			`SELECT session, due FROM backlogs WHERE depth > 0 AND lane = ?1 AND due <= ?2 AND not_before <= ?2
			ORDER BY due LIMIT max(?3, 0)`, lane, tx.now, limit)...)
	}
	slices.SortStableFunc(due, func(a, b dueSession) int { return cmp.Compare(a.since, b.since) })
	return due[:min(limit, len(due))]
}

func (q fileQueue) Acquire(ctx context.Context, hold queue.Hold, ttl time.Duration) (bool, error) {
	return within(ctx, q.write, "acquire lease", func(tx *transaction) bool {
		return tx.exec(`INSERT INTO backlogs (session, token, due) VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET token = ?2, due = ?3 WHERE token IS NULL OR token = ?2 OR due <= ?4`,
			hold.Session, hold.Token, tx.after(ttl), tx.now) > 0
	})
}

func (q fileQueue) Renew(ctx context.Context, holds []queue.Hold, ttl time.Duration) ([]queue.Status, error) {
	if len(holds) == 0 {
		return nil, nil
	}
	return within(ctx, q.write, "renew leases", func(tx *transaction) []queue.Status {
		statuses := make([]queue.Status, len(holds))
		for i, hold := range holds {
			statuses[i].Held = tx.row(`UPDATE backlogs SET due = ? WHERE session = ? AND token = ? RETURNING signal`,
				tx.after(ttl), hold.Session, hold.Token).into(&statuses[i].Signal)
		}
		return statuses
	})
}

func (q fileQueue) Checkpoint(ctx context.Context, hold queue.Hold, ttl time.Duration, checkpoint json.RawMessage) error {
	return q.writeHeld(ctx, "checkpoint", hold, func(tx *transaction) {
		tx.exec(`UPDATE backlogs SET due = ?, checkpoint = ? WHERE session = ?`, tx.after(ttl), checkpoint, hold.Session)
	})
}

func (q fileQueue) Release(ctx context.Context, hold queue.Hold, release queue.Release) error {
	return q.writeHeld(ctx, "release lease", hold, func(tx *transaction) {
		tx.exec(`UPDATE backlogs SET token = NULL, claimed_by = NULL, attempts = attempts - (?1 AND claimed_by IS token),
			due = max(not_before, ?2), not_before = max(not_before, ?2), lane = iif(?4 = '', lane, ?4) WHERE session = ?3`,
			release.Refund, tx.after(release.Delay), hold.Session, release.Lane)
		dropIfEmpty(tx, hold.Session)
	})
}

func (q fileQueue) Finish(ctx context.Context, hold queue.Hold, outcomes map[string]string) (more bool, err error) {
	err = q.writeHeld(ctx, "finish entries", hold, func(tx *transaction) {
		for id, outcome := range outcomes {
			if tx.exec(`DELETE FROM entries WHERE session = ? AND id = ?`, hold.Session, id) > 0 {
				remember(tx, id, outcome)
			}
		}
		tx.row(`UPDATE backlogs SET token = NULL, claimed_by = NULL, due = ?, not_before = 0,
			attempts = 0, signal = '', checkpoint = NULL WHERE session = ? RETURNING depth > 0`, tx.now, hold.Session).into(&more)
		dropIfEmpty(tx, hold.Session)
	})
	return more && err == nil, err
}

// writeHeld is write for the holder of a lease, even one that has run out.
func (q fileQueue) writeHeld(ctx context.Context, operation string, hold queue.Hold, work func(*transaction)) error {
	return q.write(ctx, operation, func(tx *transaction) {
		if !one[bool](tx, `SELECT TRUE FROM backlogs WHERE session = ? AND token = ?`, hold.Session, hold.Token) {
			tx.fail(queue.ErrLost)
		}
		work(tx)
	})
}

// dropIfEmpty removes the row of a released session that has nothing to keep.
func dropIfEmpty(tx *transaction, session string) {
	tx.exec(`DELETE FROM backlogs WHERE session = ? AND depth = 0 AND checkpoint IS NULL AND due <= ?`, session, tx.now)
}
