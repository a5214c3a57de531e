package redis

import (
	"context"
	"crypto/rand"
	"embed"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// go-redis sends a call again when its reply is lost. So each write carries a
// random ID, CALL in keys.go, under which its script leaves the result. A repeat
// finds that result and changes nothing.

//go:embed lua/*.lua
var luaFiles embed.FS

// script joins common.lua and the named files, of which the last does the work.
func script(names ...string) *goredis.Script {
	var source []byte
	for _, name := range append([]string{"common"}, names...) {
		part, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err) // a misspelt name, which fails every test
		}
		source = append(source, part...)
	}
	return goredis.NewScript(string(source))
}

// resendLimit ends a call well before common.lua lets its receipt expire.
const resendLimit = 30 * time.Second

// newID returns 80 random bits.
func newID() string { return rand.Text()[:16] }

// args are a script's arguments, in the form that go-redis takes.
type args = []any

// run calls a script. Each returns a flat list of strings.
func (d database) run(ctx context.Context, s *goredis.Script, keys []string, argv args) *reply {
	values, err := s.Run(ctx, d.client, keys, argv...).StringSlice()
	return &reply{values: values, err: err}
}

// runOnce calls a script that takes the key of a receipt before its other keys.
func (d database) runOnce(ctx context.Context, s *goredis.Script, t tag, keys []string, argv args) *reply {
	ctx, cancel := context.WithTimeout(ctx, resendLimit)
	defer cancel()
	return d.run(ctx, s, append([]string{t.named("receipt", newID())}, keys...), argv)
}
