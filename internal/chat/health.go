package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/store"
)

const (
	probeTimeout = 2 * time.Second
	// storeCheckInterval limits the writes that callers of the open probes can cause.
	storeCheckInterval = time.Second
	// startupPatience is how long a new instance stays out of routing while a part has not
	// yet worked. A rolling deploy thus waits for its connections, but not for an outage's end.
	startupPatience = 30 * time.Second
)

// Cause is the kind of a part's trouble, as the metrics label it.
type Cause string

// The first four are the store's, and the rest a platform's.
const (
	Unreachable  Cause = "unreachable"
	Full         Cause = "full"
	ReadOnly     Cause = "read-only"
	Unwritable   Cause = "unwritable"
	Disconnected Cause = "disconnected"
	Refused      Cause = "refused"
	Stopped      Cause = "stopped"
)

// Part is one thing that the bot depends on.
type Part struct {
	// Name is "store", or an adapter's label. Platform is that adapter's name.
	Name, Platform string
	// Cause and Trouble are empty while the part works. Trouble is for people, and
	// holds no secret and no address.
	Cause   Cause
	Trouble string
}

// Health reports on the store, and then on each adapter.
func (b *Bot) Health(ctx context.Context) []Part {
	parts := []Part{b.storeHealth.read(ctx)}
	for _, c := range b.connections {
		parts = append(parts, c.health())
	}
	return parts
}

// storeHealth finds out whether the store takes a write. Callers that come together
// share one check.
type storeHealth struct {
	backend store.Backend
	log     *slog.Logger

	mu      sync.Mutex
	latest  Part
	checked time.Time
}

func (h *storeHealth) read(ctx context.Context) Part {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.checked) < storeCheckInterval {
		return h.latest
	}
	// Others get this result too, so a caller that leaves must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	err := h.backend.CheckWrite(ctx)
	part := storePart(err)
	if part != h.latest && err != nil {
		h.log.Error("the store cannot be written", "cause", part.Cause, "error", err)
	} else if err == nil && h.latest.Cause != "" {
		h.log.Info("the store can be written again")
	}
	h.latest = part
	h.checked = time.Now()
	return part
}

// storePart never quotes the error, which can hold an address or a path.
func storePart(err error) Part {
	part := Part{Name: "store"}
	switch {
	case err == nil:
	case errors.Is(err, store.ErrFull):
		part.Cause = Full
		part.Trouble = "full: free some disk space, or raise Redis's maxmemory"
	case errors.Is(err, store.ErrReadOnly):
		part.Cause = ReadOnly
		part.Trouble = "read-only: Parley needs a Redis master, or a file that it may write"
	case errors.Is(err, store.ErrUnwritable):
		part.Cause = Unwritable
		part.Trouble = "refuses writes: check its disk, replicas and permissions; the log has its error"
	default:
		part.Cause = Unreachable
		part.Trouble = "unreachable"
	}
	return part
}

// Handler serves the public listener: the adapters' webhooks and the probes.
func (b *Bot) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeProbe(w, true, "ok\n") })
	mux.HandleFunc("GET /readyz", b.serveReady)
	for pattern, handler := range b.routes() {
		mux.Handle(pattern, handler)
	}
	return mux
}

func (b *Bot) routes() map[string]http.Handler {
	routes := map[string]http.Handler{}
	for _, c := range b.connections {
		for pattern, handler := range c.adapter.Routes() {
			if earlier, ok := routes[pattern].(platform.SharedRoute); ok {
				handler = earlier.With(handler)
			}
			routes[pattern] = handler
		}
	}
	return routes
}

// isReady reports whether the store works, and on each platform at least one adapter.
func isReady(parts []Part) bool {
	for _, part := range parts {
		if !slices.ContainsFunc(parts, func(other Part) bool { return other.Platform == part.Platform && other.Cause == "" }) {
			return false
		}
	}
	return true
}

func (b *Bot) serveReady(w http.ResponseWriter, r *http.Request) {
	purpose := r.URL.Query().Get("for")
	if purpose != "" && purpose != "routing" {
		http.Error(w, "ask for /readyz or /readyz?for=routing", http.StatusBadRequest)
		return
	}
	parts := b.Health(r.Context())
	ready := isReady(parts)
	// Waiting helps an app that is still connecting, but not one that is refused.
	if ready && !slices.ContainsFunc(parts, func(part Part) bool { return part.Cause == Disconnected }) {
		b.wasReady.Store(true)
	}
	if purpose == "routing" {
		since := b.runningSince.Load()
		hasStarted := since != nil && (b.wasReady.Load() || time.Since(*since) >= startupPatience)
		ready = hasStarted && parts[0].Cause != Unreachable
	}
	var report strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&report, "%s: %s\n", part.Name, cmp.Or(part.Trouble, "ok"))
	}
	writeProbe(w, ready, report.String())
}

func writeProbe(w http.ResponseWriter, healthy bool, body string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if !healthy {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = io.WriteString(w, body)
}
