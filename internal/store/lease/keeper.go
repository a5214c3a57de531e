// Package lease keeps a process's leases on sessions alive, and tells each holder
// when its lease is lost.
package lease

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

const (
	// maxRenewalGap bounds the time between renewals, which also carry signals.
	maxRenewalGap = 750 * time.Millisecond
	// The pause between tries at a session that someone else holds.
	firstPause, maxPause = 2 * time.Millisecond, 100 * time.Millisecond
)

// Keeper renews all of a process's leases in one call. Its goroutine runs only
// while there are leases, so it needs no closing.
type Keeper struct {
	queue queue.Queue
	ttl   time.Duration

	mu           sync.Mutex
	leases       map[*Lease]struct{}
	stopRenewing context.CancelFunc
	lines        map[string]*line // by session
}

// line is this process's callers of Hold that hold or wait for one session.
type line struct {
	front  chan struct{} // has room for one
	length int
}

// NewKeeper returns a keeper whose leases last ttl from each renewal.
func NewKeeper(q queue.Queue, ttl time.Duration) *Keeper {
	return &Keeper{queue: q, ttl: ttl, leases: map[*Lease]struct{}{}, lines: map[string]*line{}}
}

// Claim leases up to limit sessions that have waiting entries. Each lease's
// context derives from work, and the caller must end each lease.
func (k *Keeper) Claim(ctx, work context.Context, lanes []string, limit int) ([]*Lease, error) {
	token, asked := rand.Text(), time.Now()
	claimed, err := k.queue.Claim(ctx, queue.Claim{Lanes: lanes, Token: token, TTL: k.ttl, Max: limit})
	if err != nil {
		return nil, fmt.Errorf("claim sessions: %w", err)
	}
	return k.keepAll(work, claimed, token, asked), nil
}

// EnqueueAndClaim offers an entry and, if that is accepted, claims one session as Claim does.
func (k *Keeper) EnqueueAndClaim(ctx, work context.Context, offer queue.Offer, lanes []string) (queue.Admission, []*Lease, error) {
	token, asked := rand.Text(), time.Now()
	admission, claimed, err := k.queue.EnqueueAndClaim(ctx, offer, queue.Claim{Lanes: lanes, Token: token, TTL: k.ttl, Max: 1})
	return admission, k.keepAll(work, claimed, token, asked), err
}

func (k *Keeper) keepAll(work context.Context, claimed []queue.Lease, token string, asked time.Time) []*Lease {
	leases := make([]*Lease, len(claimed))
	for i, claim := range claimed {
		leases[i] = k.keep(work, claim, token, asked)
	}
	return leases
}

// Hold runs do with the session's lease. Callers in one process are served in order,
// and only the first of them polls the store.
func (k *Keeper) Hold(ctx context.Context, session string, do func(*Lease) error) error {
	front := k.resizeLine(session, +1)
	defer k.resizeLine(session, -1)
	select {
	case front <- struct{}{}:
		defer func() { <-front }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	held, err := k.Acquire(ctx, session)
	if err != nil {
		return err
	}
	defer func() { _ = held.Release(queue.Release{}) }() // otherwise it runs out
	return do(held)
}

// resizeLine changes the length of a session's line, and returns its front.
func (k *Keeper) resizeLine(session string, change int) chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	current := k.lines[session]
	if current == nil {
		current = &line{front: make(chan struct{}, 1)}
		k.lines[session] = current
	}
	current.length += change
	if current.length == 0 {
		delete(k.lines, session)
	}
	return current.front
}

// Acquire waits until it holds the session. The caller must end the lease.
func (k *Keeper) Acquire(ctx context.Context, session string) (*Lease, error) {
	hold := queue.Hold{Session: session, Token: rand.Text()}
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		asked := time.Now()
		held, err := k.queue.Acquire(ctx, hold, k.ttl)
		if err != nil {
			return nil, fmt.Errorf("lease session: %w", err)
		}
		if held {
			return k.keep(ctx, queue.Lease{Backlog: queue.Backlog{Session: session}}, hold.Token, asked), nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func (k *Keeper) keep(ctx context.Context, claim queue.Lease, token string, asked time.Time) *Lease {
	l := &Lease{Claimed: claim, Began: asked, keeper: k, hold: queue.Hold{Session: claim.Session, Token: token}, renewed: asked, signal: claim.Signal}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.leases) == 0 {
		renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
		k.stopRenewing = stop
		go k.keepRenewing(renewing)
	}
	k.leases[l] = struct{}{}
	return l
}

func (k *Keeper) drop(l *Lease) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.leases, l)
	if len(k.leases) == 0 {
		k.stopRenewing()
	}
}

func (k *Keeper) keepRenewing(ctx context.Context) {
	ticker := time.NewTicker(min(maxRenewalGap, k.ttl/5))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		k.mu.Lock()
		leases := slices.Collect(maps.Keys(k.leases))
		k.mu.Unlock()
		// A failed renewal is tried again at the next tick. Meanwhile Check keeps
		// holders from acting on a lease that may have run out. One that hangs is
		// cut short, so that the next still comes in time.
		_ = k.renew(ctx, k.ttl/2, leases...)
	}
}

func (k *Keeper) renew(ctx context.Context, timeout time.Duration, leases ...*Lease) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	holds := make([]queue.Hold, len(leases))
	for i, l := range leases {
		holds[i] = l.hold
	}
	asked := time.Now()
	statuses, err := k.queue.Renew(ctx, holds, k.ttl)
	if err != nil {
		return fmt.Errorf("renew lease: %w", err)
	}
	for i, status := range statuses {
		leases[i].update(status, asked)
	}
	return nil
}
