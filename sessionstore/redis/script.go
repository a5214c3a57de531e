package redis

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// go-redis sends a call again when its reply is lost. So each write carries a
// random ID, CALL in keys.go, under which its script leaves the result. A repeat
// finds that result and changes nothing.

//go:embed lua/*.lua
var luaFiles embed.FS

// script joins common.lua and the named files, of which the last does the work. It
// may touch only the keys that its caller declares.
func script(names ...string) *goredis.Script { return goredis.NewScript(join(names)) }

// seekingScript is a script that also touches keys which only the stored data can name,
// such as those of the sessions that are due. Asking for the names first would add a round
// trip to each turn, and they could change in between. Such keys have the hash tag of
// the declared ones, which is all that a Cluster demands. Dragonfly demands the first line.
func seekingScript(names ...string) *goredis.Script {
	return goredis.NewScript("--!df flags=allow-undeclared-keys\n" + join(names))
}

func join(names []string) string {
	var source []byte
	for _, name := range append([]string{"common"}, names...) {
		part, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err) // a misspelt name, which fails every test
		}
		source = append(source, part...)
	}
	return string(source)
}

// resendLimit ends a call well before common.lua lets its receipt expire.
const resendLimit = 30 * time.Second

// newID returns 80 random bits.
func newID() string { return rand.Text()[:16] }

// run calls a script. Each returns a flat list of strings. Keys past maxKeys are
// left out, so only a seekingScript may be given more.
func (d database) run(ctx context.Context, s *goredis.Script, keys []string, argv args) *reply {
	keys, argv = keys[:min(len(keys), maxKeys)], packed(argv)
	if ahead := store.BeginReadAhead(ctx); ahead != nil {
		call := d.runWithRecords(ctx, s, keys, argv, ahead)
		if !slices.ContainsFunc(notRun, func(code string) bool { return goredis.HasErrorPrefix(call.Err(), code) }) {
			return replyTo(call)
		}
	}
	return replyTo(s.Run(ctx, d.client, keys, argv...))
}

// notRun are the errors of a server that does not know a script yet, or cannot run it now. The call
// is then made on its own, where go-redis mends each of them.
var notRun = []string{"NOSCRIPT", "READONLY", "LOADING", "MASTERDOWN", "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN"}

// runWithRecords calls a script and fills ahead in one round trip.
func (d database) runWithRecords(ctx context.Context, s *goredis.Script, keys []string, argv args, ahead *store.ReadAhead) *goredis.Cmd {
	pipe := d.client.Pipeline()
	call := s.EvalSha(ctx, pipe, keys, argv...)
	reads := d.addRecordReads(ctx, pipe, ahead.Keys)
	_, _ = pipe.Exec(ctx)                                       // each command has its own error
	if found, err := recordsOf(ahead.Keys, reads); err == nil { // otherwise whoever needs one reads it
		ahead.Fill(found)
	}
	return call
}

// runOnce calls a script that takes the key of a receipt before its other keys.
func (d database) runOnce(ctx context.Context, s *goredis.Script, t tag, keys []string, argv args) *reply {
	ctx, cancel := context.WithTimeout(ctx, resendLimit)
	defer cancel()
	return d.run(ctx, s, append([]string{t.named("receipt", newID())}, keys...), argv)
}

// reply reads a script's values in order. It keeps the first error, after which
// every value reads as zero.
type reply struct {
	values []string
	err    error
}

func replyTo(call *goredis.Cmd) *reply {
	values, err := call.StringSlice()
	return &reply{values: values, err: err}
}

var errCorrupt = errors.New("a stored value is corrupt")

func (r *reply) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reply) more() bool { return r.err == nil && len(r.values) > 0 }

func (r *reply) text() string {
	if !r.more() {
		r.fail(errCorrupt)
		return ""
	}
	value := r.values[0]
	r.values = r.values[1:]
	return value
}

func (r *reply) flag() bool            { return r.text() == "1" }
func (r *reply) int() int              { return int(r.int64()) }
func (r *reply) int64() int64          { return r.parse(r.text()) }
func (r *reply) json() json.RawMessage { return rawJSON(r.text()) }

func (r *reply) duration() time.Duration { return time.Duration(r.int64()) * time.Microsecond }

func (r *reply) parse(digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		r.fail(errCorrupt)
	}
	return n
}

// The reasons for which a script changes nothing, besides the contracts' own.
var (
	errOutsideLog = errors.New("a position to replace is outside the log")
	errUnindexed  = errors.New("the table is not in the index")
)

// refusals gives the meaning of each word with which a script that may refuse starts its reply.
var refusals = map[string]error{"ok": nil, "conflict": store.ErrConflict, "lost": queue.ErrLost, "outside": errOutsideLog, "unindexed": errUnindexed}

func (r *reply) status() error {
	word := r.text()
	refusal, known := refusals[word]
	if !known {
		refusal = fmt.Errorf("unknown status %q", word)
	}
	r.fail(refusal)
	return r.err
}

// result returns a value built from a reply, or only the error if there was one.
func result[T any](operation string, r *reply, value T) (T, error) {
	if r.err != nil {
		var zero T
		return zero, failed(operation, r.err)
	}
	return value, nil
}

// rawJSON takes the empty string, which is not JSON, for a missing value.
func rawJSON(value string) json.RawMessage {
	if value == "" {
		return nil
	}
	return json.RawMessage(value)
}

// fields returns the reply to an HMGET or MGET, in which a missing value is empty.
func fields(cmd *goredis.SliceCmd) *reply {
	values, err := cmd.Result()
	r := &reply{values: make([]string, len(values)), err: err}
	for i, value := range values {
		r.values[i], _ = value.(string)
	}
	return r
}
