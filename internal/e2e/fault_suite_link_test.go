package e2e

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/parley/parley/internal/fakes"
)

// commitMark is in the request that appends a turn to a session, and in no other.
var commitMark = []byte("\r\nappend\r\n")

// storeLink is one process's network to Redis. It can stall as TCP does: what
// was sent meanwhile arrives afterwards, even if the sender has given up.
type storeLink struct {
	t   *testing.T
	url string // of a Sentinel that names the link's own ports for the servers

	mu    sync.Mutex
	stall *stall
}

type stall struct {
	begun          bool
	begins, passes chan struct{}
}

func newStoreLink(t *testing.T, store *fakes.RedisSentinels) *storeLink {
	l := &storeLink{t: t}
	var ports []string
	for _, server := range store.Servers() {
		_, real, _ := net.SplitHostPort(server)
		_, own, _ := net.SplitHostPort(l.relay(server, l.hold, nil))
		if len(own) != len(real) {
			t.Fatalf("port %s cannot stand for %s in a reply of fixed length", own, real)
		}
		ports = append(ports, real, own)
	}
	rename := strings.NewReplacer(ports...)
	l.url = "redis://" + l.relay(strings.TrimPrefix(store.URL, "redis://"), nil, func(reply []byte) { copy(reply, rename.Replace(string(reply))) })
	return l
}

// stallAtCommit stalls all requests from the next commit on, until resume is called.
func (l *storeLink) stallAtCommit() (stalled <-chan struct{}, resume func()) {
	next := &stall{begins: make(chan struct{}), passes: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stall = next
	return next.begins, func() { close(next.passes) }
}

func (l *storeLink) hold(request []byte) {
	l.mu.Lock()
	current := l.stall
	if current != nil && !current.begun && bytes.Contains(request, commitMark) {
		current.begun = true
		close(current.begins)
	}
	stalled := current != nil && current.begun
	l.mu.Unlock()
	if stalled {
		<-current.passes
	}
}

// relay returns an address that leads to the server. The hooks may be nil.
func (l *storeLink) relay(server string, onRequest, onReply func([]byte)) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer near.Close()
				far, err := net.Dial("tcp", server)
				if err != nil {
					return
				}
				defer far.Close()
				go func() {
					pump(near, far, onRequest)
					_ = far.(*net.TCPConn).CloseWrite() // the server still reads what it was sent
				}()
				pump(far, near, onReply)
			}()
		}
	}()
	return listener.Addr().String()
}

func pump(from, to net.Conn, hook func([]byte)) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if hook != nil {
			hook(buffer[:n])
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
