package reply

import (
	"bytes"
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/store"
)

const (
	// An answer that is whole before previewDelay is a single post.
	previewDelay = 700 * time.Millisecond
	// The pause between edits grows with the answer's age, so that one long answer
	// does not use up the budget.
	previewPause    = time.Second
	maxPreviewPause = 10 * time.Second
	typingPause     = 7 * time.Second
	// maxPreviews leaves room for the notice or the file that ends a longer answer.
	maxPreviews = platform.MaxMessages - 1
)

// Preview shows an answer while it streams. It is a courtesy: whatever goes
// wrong here, Deliver puts right.
//
// Between its steps it is only a timer. A goroutine would keep, for each of thousands of slow
// answers, the deep stack that a call to the platform has grown.
type Preview struct {
	reply *Reply
	// stopped is set by Stop. The calls to the platform are not cancelled by it.
	stopped atomic.Bool

	// stepping is held during a step, and guards what follows.
	stepping     sync.Mutex
	timer        *time.Timer
	began, typed time.Time
	shown        view

	mu       sync.Mutex
	text     bytes.Buffer
	activity string
}

// view is what a preview shows at one moment.
type view struct{ text, activity string }

// markdown puts the activity under the text, in italics as a notice is.
func (v view) markdown() string {
	if v.activity == "" {
		return v.text
	}
	return strings.TrimSpace(markdown.Close(v.text) + "\n\n_" + markdown.Escape(v.activity) + "_")
}

// StartPreview hands the reply to a preview until Stop returns. Where the adapter has no
// Pacer, the preview shows nothing.
func (r *Reply) StartPreview(ctx context.Context) *Preview {
	p := &Preview{reply: r, began: time.Now().Add(previewDelay)}
	if r.sender.Adapter.Pacer != nil && !r.NoPreview {
		p.stepping.Lock()
		defer p.stepping.Unlock()
		p.timer = time.AfterFunc(previewDelay, func() { p.stepAndRest(ctx) })
	}
	return p
}

// Add takes the next part of the answer. It does not wait for the platform.
func (p *Preview) Add(delta string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.WriteString(delta)
}

// Rewind withdraws all but the first keep bytes that were added.
func (p *Preview) Rewind(keep int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.Truncate(keep)
}

// SetActivity shows a line of plain text under the answer so far. An empty one removes it.
func (p *Preview) SetActivity(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activity = line
}

// Stop waits for a call in flight. Cancelling it could let it land after the
// final text.
func (p *Preview) Stop() {
	p.stopped.Store(true)
	p.stepping.Lock()
	defer p.stepping.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
}

func (p *Preview) stepAndRest(ctx context.Context) {
	p.stepping.Lock()
	defer p.stepping.Unlock()
	if p.stopped.Load() || ctx.Err() != nil {
		return
	}
	var rest time.Duration
	err := panics.Catch(func() (err error) {
		rest, err = p.step(ctx)
		return err
	})
	if err == nil {
		p.timer.Reset(rest)
	} else if ctx.Err() == nil {
		p.reply.sender.Log.Warn("preview stopped", "ref", p.reply.Ref, "error", err)
	}
}

// step shows what is new, and returns the pause before the next step. Its error ends the preview.
func (p *Preview) step(ctx context.Context) (rest time.Duration, err error) {
	p.reply.previewing = true
	defer func() { p.reply.previewing = false }()
	p.mu.Lock()
	now := view{text: strings.TrimSpace(p.text.String()), activity: p.activity}
	p.mu.Unlock()
	rest = min(previewPause+time.Since(p.began)/8, maxPreviewPause)
	if time.Since(p.typed) >= typingPause && p.reply.asked() != nil && !p.reply.hasMessage(0) {
		p.reply.showTyping(ctx)
		p.typed = time.Now()
	}
	if now == p.shown {
		if now == (view{}) {
			rest /= 4
		}
		return rest, nil
	}
	wait, err := p.show(ctx, now)
	if IsRefused(err) {
		return 0, err
	}
	if wait == 0 && err == nil {
		p.shown = now
	}
	return max(rest, wait, pause.AskedBy(err)), nil
}

func (r *Reply) showTyping(ctx context.Context) {
	if err := r.call(ctx, func(ctx context.Context) error { return r.sender.Adapter.Typing(ctx, r.Place, r.asker) }); err != nil {
		r.sender.Log.Debug("could not show typing", "ref", r.Ref, "error", err)
	}
}

// show brings the messages up to date as far as the budget allows. If it does
// not allow all, wait says when to ask again.
func (p *Preview) show(ctx context.Context, now view) (wait time.Duration, err error) {
	r := p.reply
	pieces := r.render(now.markdown() + " " + platform.PreviewMark)
	if len(pieces) > maxPreviews {
		return 0, nil // what is up stays as it is until the final text
	}
	for i, rendered := range pieces {
		next := content{text: rendered}
		if i == len(pieces)-1 {
			next.extras = platform.Extras{Partial: true, Button: r.buttonFor("Stop", "stop")}
		}
		if len(pieces) == 1 && now.activity == "" { // a native stream could not take the line away again
			next.extras.Draft = now.text
		}
		if r.shows(i, next) {
			continue
		}
		if p.stopped.Load() {
			return 0, nil
		}
		if !r.hasMessage(i) && r.sender.pacer.isPaced(r.pacedChannel()) {
			return previewPause, nil // final texts need the channel's posts
		}
		granted, wait, err := r.sender.Meters.Reserve(ctx, r.previewSlot(i))
		if err != nil || !granted {
			return min(max(wait, previewPause), maxPreviewPause), err
		}
		r.Posted.Reserved = max(r.Posted.Reserved, i+1)
		if err := r.putAndRecord(ctx, i, next, true); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// previewSlot is what previewing message i costs. A new message reserves its last
// edit until the turn ends, or for store.SlotSpread. Edits on the way may use only part
// of the budget, so that they do not keep another answer's preview from opening.
func (r *Reply) previewSlot(i int) store.Slot {
	slot := r.lastEdit(i)
	if r.hasMessage(i) {
		slot.Holder = rand.Text()
		slot.Limit = max(slot.Limit*3/4, 1)
	} else {
		slot.TTL += min(r.sender.TurnTimeout, store.SlotSpread)
	}
	return slot
}

// lastEdit is the slot of message i's last edit. A successor has the same one.
func (r *Reply) lastEdit(i int) store.Slot { return r.editSlot(r.Place, r.Ref+"-"+strconv.Itoa(i)) }

func (r *Reply) editSlot(place adapters.Place, holder string) store.Slot {
	budget := r.sender.Adapter.Pacer.EditBudget(place)
	return store.Slot{Pool: "edits/" + r.sender.OwnLane() + "/" + budget.Pool, Holder: holder, Limit: budget.Uses, TTL: budget.Window}
}

// spendReservations turns each reservation into an edit just made, which frees
// itself after one window.
func (r *Reply) spendReservations(ctx context.Context) {
	for i := 0; r.sender.Adapter.Pacer != nil && i < r.Posted.Reserved; i++ {
		if _, _, err := r.sender.Meters.Reserve(ctx, r.lastEdit(i)); err != nil {
			return // it lapses by itself, only later
		}
	}
}
