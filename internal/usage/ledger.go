// Package usage counts turns, tokens and money by day, in UTC, and holds people to the
// limits that the operator set. All instances share the counts.
package usage

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/store"
)

const (
	// Kept is how long a day's counts stay.
	Kept      = 400 * day
	day       = 24 * time.Hour
	separator = "\x1f"
)

// Account is who and what a turn is counted under. Outside chat it has no channel
// and no user.
type Account struct {
	Team, Channel, User, Context, Model string
	// Limited holds a turn outside chat to the limits of its context and its team.
	Limited bool
	// ContextID outlasts a rename, and FormerNames has the context's earlier names, one to a
	// line and the latest last. Limits go by these. A Row has neither.
	ContextID, FormerNames string
}

// Ledger is safe for concurrent use. Call Close before the store closes.
type Ledger struct {
	// Currency names the amounts. Set it before the ledger is used.
	Currency Currency

	meters store.Meters
	limits Limits
	log    *slog.Logger

	settled settledDays
	writer  *tallyWriter
}

// NewLedger returns a ledger kept in meters.
func NewLedger(meters store.Meters, limits Limits, log *slog.Logger) *Ledger {
	return &Ledger{meters: meters, limits: limits, log: log, writer: newTallyWriter(meters, log)}
}

// Flush stores the counts that wait. What the store does not take is sent again each second.
func (l *Ledger) Flush() { l.writer.flush() }

// Close tries once more to store the counts that wait, and ends the resending.
func (l *Ledger) Close() { l.writer.close() }

// sheetOf names a sheet, which is one day's counters in the store.
func sheetOf(kind string, at time.Time) string { return kind + "/" + at.UTC().Format(time.DateOnly) }

func counter(parts ...string) string { return strings.Join(parts, separator) }

// Record counts what an account used just now.
func (l *Ledger) Record(account Account, used Amount) {
	model := strings.ReplaceAll(account.Model, separator, " ") // a program may name any
	row := counter(account.Team, account.Channel, account.User, account.Context, model)
	deltas := used.counters(row)
	addForHolders(deltas, account, used)
	l.writer.add(sheetOf("usage", time.Now()), Kept, deltas)
	if l.isBudgeted(account) {
		l.Flush()
	}
}

// Row is what one account used on one day.
type Row struct {
	Day string // as 2006-01-02
	Account
	Amount
}

// Rows returns the last so many days, today included, oldest first.
func (l *Ledger) Rows(ctx context.Context, days int) ([]Row, error) {
	return l.RowsIn(ctx, LastDays(days))
}

// RowsIn returns a span's days, oldest first.
func (l *Ledger) RowsIn(ctx context.Context, span Span) ([]Row, error) {
	l.Flush()
	var rows []Row
	for i := range span.Days {
		at := span.Day(i)
		counts, err := l.meters.Counts(ctx, sheetOf("usage", at))
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			// Each account has a count of input. The shorter names are those of holders.
			if f := strings.Split(name, separator); len(f) == 6 && f[5] == "input" {
				used := amountIn(counts, counter(f[:5]...))
				rows = append(rows, Row{at.Format(time.DateOnly), Account{Team: f[0], Channel: f[1], User: f[2], Context: f[3], Model: f[4]}, used})
			}
		}
	}
	return rows, nil
}
