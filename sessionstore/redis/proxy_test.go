package redis

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/test/expect"
)

// proxy stands between a store and Redis, and loses a reply when asked to.
type proxy struct {
	url  string
	loss atomic.Pointer[func()]
}

// loseNextReply drops the next reply, runs meanwhile, and hangs up.
func (p *proxy) loseNextReply(meanwhile func()) { p.loss.Store(&meanwhile) }

func startProxy(t *testing.T, url string) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	p := &proxy{url: "redis://" + listener.Addr().String()}
	var wg sync.WaitGroup
	t.Cleanup(func() { listener.Close(); wg.Wait() })
	wg.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(url, "redis://"))
			if err != nil {
				t.Error(err)
				client.Close()
				return
			}
			wg.Go(func() { _, _ = io.Copy(server, client); server.Close() })
			wg.Go(func() { _, _ = io.Copy(replies{p, client}, server); client.Close() })
		}
	})
	return p
}

type replies struct {
	proxy  *proxy
	client net.Conn
}

func (r replies) Write(data []byte) (int, error) {
	if meanwhile := r.proxy.loss.Swap(nil); meanwhile != nil {
		(*meanwhile)()
		return 0, io.ErrClosedPipe
	}
	return r.client.Write(data)
}

// around is a go-redis hook that decides how each round trip is made. It gets
// the name of the trip's first command.
type around func(command string, send func() error) error

func (around) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (a around) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, cmd goredis.Cmder) error {
		return a(cmd.Name(), func() error { return next(ctx, cmd) })
	}
}

func (a around) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []goredis.Cmder) error {
		return a(cmds[0].Name(), func() error { return next(ctx, cmds) })
	}
}
