package console

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// writePatience is how long a browser may take to accept an update.
const writePatience = 10 * time.Second

// streamUpdates begins a response of one JSON value a line, which static/updates.js reads.
// Any goroutine may call send. It returns no error, since a failed write ends the request's context.
func streamUpdates[Update any](w http.ResponseWriter) (send func(Update)) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	out := json.NewEncoder(w)
	control := http.NewResponseController(w)
	var sending sync.Mutex
	return func(u Update) {
		sending.Lock()
		defer sending.Unlock()
		_ = control.SetWriteDeadline(time.Now().Add(writePatience))
		_ = out.Encode(u)
		_ = control.Flush()
		_ = control.SetWriteDeadline(time.Time{})
	}
}
