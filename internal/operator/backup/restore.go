package backup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/sessionstore"
)

// ErrOccupied reports that a restore would replace something.
var ErrOccupied = errors.New("the store holds other content")

// Restore puts a backup into a store that no bot is using. It reads the file
// twice, and writes nothing unless the first reading finds it sound and, without
// overwrite, finds nothing that would be replaced. After a failure it can be run
// again.
func Restore(ctx context.Context, to store.Backend, path string, overwrite bool, progress Progress) (Totals, error) {
	target, ok := to.(archivable)
	if !ok {
		return Totals{}, errNoArchive
	}
	file, err := openRegular(path)
	if err != nil {
		return Totals{}, err
	}
	defer file.Close()

	var occupied error
	trial := restorer{store: target, dry: true}
	_, err = read(ctx, file, func(done Totals) { progress("Checking", done) }, func(i item) error {
		// Reading goes on, since damage would look like other content.
		if !overwrite && occupied == nil {
			occupied = trial.restore(ctx, i)
		}
		return nil
	})
	if err = cmp.Or(err, occupied); err != nil {
		return Totals{}, fmt.Errorf("nothing was restored from %s: %w", path, err)
	}
	r := restorer{store: target, overwrite: overwrite}
	totals, err := read(ctx, file, func(done Totals) { progress("Restoring", done) }, func(i item) error { return r.restore(ctx, i) })
	if err != nil {
		return totals, fmt.Errorf("only part of %s was restored, so run the restore again: %w", path, err)
	}
	return totals, nil
}

type restorer struct {
	store     archivable
	overwrite bool
	dry       bool // only look for ErrOccupied
}

func (r restorer) restore(ctx context.Context, i item) error {
	switch {
	case i.Session != nil:
		return r.session(ctx, i.Session)
	case i.Records != nil && i.Records.Table == forget.RegisterTable:
		return r.forgotten(ctx, i.Records)
	case i.Records != nil && i.Records.Table == schedule.Table:
		return r.schedules(ctx, i.Records)
	case i.Records != nil:
		return r.records(ctx, i.Records)
	case r.dry:
		return nil
	case i.Backlog != nil:
		return r.backlog(ctx, i.Backlog)
	}
	var live []store.Expiring
	for _, v := range i.Expiring {
		if v.Expires.After(time.Now()) {
			live = append(live, store.Expiring{Kind: v.Kind, Name: v.Name, Lane: v.Lane, Value: string(v.Value), Counts: v.Counts, Expires: v.Expires})
		}
	}
	return r.store.PutExpiring(ctx, live, r.overwrite)
}

func (r restorer) session(ctx context.Context, s *session) error {
	id := string(s.ID)
	if r.overwrite {
		// This reads only the version, so it can replace a session that is corrupt.
		view, err := r.store.Sessions().Read(ctx, id, "", 0)
		if err != nil {
			return err
		}
		// Its threads' logs would vouch for the turns since the backup. Without them the platform is read.
		if err := (heard.Store{Records: r.store.Records()}).Remove(ctx, id); err != nil {
			return err
		}
		return store.Import(ctx, r.store.Sessions(), id, view.Version, s.parsed)
	}
	stored, err := r.store.Get(ctx, id)
	switch {
	case err == nil && string(stored.Data) != string(s.Document):
		return fmt.Errorf("%w in session %q", ErrOccupied, id)
	case !errors.Is(err, sessionstore.ErrNotFound):
		return err
	case r.dry:
		return nil
	}
	return store.Import(ctx, r.store.Sessions(), id, 0, s.parsed)
}

// records makes the page's span of a table just what the page holds. A table's
// records depend on each other, so a mixture of two ages could make no sense.
func (r restorer) records(ctx context.Context, page *recordsPage) error {
	wanted := map[string]verbatim{}
	for _, record := range page.Records {
		wanted[record.Name] = record.Value
	}
	var changes []store.Change
	size := pageSizeOf(page.Table)
	for after, more := page.After, true; more; {
		found, err := r.store.Records().Scan(ctx, page.Table, store.Span{After: after, Limit: size})
		if err != nil {
			return err
		}
		more = len(found) == size
		for _, stored := range found {
			after = stored.Name
			if !page.Last && after > page.Records[len(page.Records)-1].Name {
				more = false
				break
			}
			if value := wanted[stored.Name]; value != verbatim(stored.Value) {
				changes = append(changes, store.Change{Name: stored.Name, Version: stored.Version, Value: value.json()})
			}
			delete(wanted, stored.Name)
		}
		if len(changes) > 0 && !r.overwrite {
			return fmt.Errorf("%w in table %q", ErrOccupied, page.Table)
		}
	}
	for name, value := range wanted {
		changes = append(changes, store.Change{Name: name, Value: value.json()})
	}
	if r.dry || len(changes) == 0 {
		return nil
	}
	return r.store.Records().Write(ctx, page.Table, changes...)
}

// schedules is records for the table whose runs may have happened since the backup.
func (r restorer) schedules(ctx context.Context, page *recordsPage) error {
	if err := r.records(ctx, page); err != nil || r.dry || !page.Last {
		return err
	}
	return schedule.AfterRestore(ctx, r.store.Records())
}

// forgotten adds to the register, and never takes a wish to be forgotten back.
func (r restorer) forgotten(ctx context.Context, page *recordsPage) error {
	if r.dry {
		return nil
	}
	register := forget.NewRegister(r.store.Records())
	for _, record := range page.Records {
		if err := register.Merge(ctx, record.Name, record.Value.json()); err != nil {
			return err
		}
	}
	return nil
}

// holdTime is short, so that a restore that was killed can soon be run again.
const holdTime = 10 * time.Second

// backlog enqueues the messages that the store does not know, whatever the depth. They
// are marked, since they may have been answered after the backup was taken.
func (r restorer) backlog(ctx context.Context, b *backlog) error {
	if err := r.checkpoint(ctx, b); err != nil {
		return err
	}
	for _, e := range b.Entries {
		_, err := r.store.Requeue(ctx, queue.Offer{
			Lane: b.Lane, Session: b.Session, SessionDepth: math.MaxInt32, TotalDepth: math.MaxInt32,
			Entry: queue.Entry{ID: e.ID, Payload: queue.MarkRestored(e.Payload.json()), Age: max(0, time.Since(e.Enqueued))},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkpoint lets a reply that was under way be finished, not posted again. It
// belongs to the first entry, and is stale if the store has met that already.
func (r restorer) checkpoint(ctx context.Context, b *backlog) error {
	if b.Checkpoint == "" {
		return nil
	}
	q := r.store.Queue()
	if outcome, err := q.Outcome(ctx, b.Entries[0].ID); err != nil || outcome != "" {
		return err
	}
	hold := queue.Hold{Session: b.Session, Token: rand.Text()}
	held, err := q.Acquire(ctx, hold, holdTime)
	if err != nil {
		return err
	}
	if !held {
		return fmt.Errorf("session %q is in use: stop the bot", b.Session)
	}
	return errors.Join(q.Checkpoint(ctx, hold, holdTime, queue.MarkRestored(b.Checkpoint.json())), q.Release(ctx, hold, queue.Release{}))
}
