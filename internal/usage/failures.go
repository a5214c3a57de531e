package usage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

// Failure is a message that got no answer.
type Failure struct {
	At                    time.Time
	Ref, Session, Outcome string
}

// Failed notes a failure, for about as long as the queue remembers its message.
func (l *Ledger) Failed(ref, session, outcome string) {
	now := time.Now().UTC()
	l.writer.add(sheetOf("failures", now), queue.Memory-day, map[string]int64{counter(now.Format(time.RFC3339), ref, session, outcome): 1})
}

// Failures returns up to limit of today's and yesterday's, the latest first.
func (l *Ledger) Failures(ctx context.Context, limit int) ([]Failure, error) {
	l.Flush()
	var failures []Failure
	for _, at := range []time.Time{time.Now(), time.Now().Add(-day)} {
		counts, err := l.meters.Counts(ctx, sheetOf("failures", at))
		if err != nil {
			return nil, err
		}
		for name := range counts {
			f := strings.Split(name, separator)
			if at, err := time.Parse(time.RFC3339, f[0]); err == nil && len(f) == 4 {
				failures = append(failures, Failure{at, f[1], f[2], f[3]})
			}
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Ref, b.Ref)) })
	return failures[:min(len(failures), limit)], nil
}
