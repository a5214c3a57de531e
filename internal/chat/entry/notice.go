package entry

import (
	"context"
	"time"

	"github.com/parley/parley/adapters"
)

// PutNotice stores Markdown for someone who did not ask. The message gives the notice's ID
// and time, the place, and as its author the person who is told. The next Sweep that finds room
// queues it in a session of its own, so it holds up no conversation. A repeat adds nothing.
func (d Due) PutNotice(ctx context.Context, to adapters.Message, text string) error {
	e := Entry{Kind: KindNotice, Notice: text, Unposted: true, Message: to}
	e.Message.InPlace = true
	at := d.Queue.Locate(e)
	at.Session = "notices/" + at.Channel
	// Sweep takes what was due before the present second.
	return d.Put(ctx, to.Sent.Add(-time.Second), at, e)
}
