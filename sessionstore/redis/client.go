package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

func clientOptions(config Config) (*goredis.Options, error) {
	address := strings.TrimSpace(config.URL)
	if err := checkURL(address); err != nil {
		return nil, err
	}
	options, err := goredis.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("redis: the URL is not valid: %s", strings.TrimPrefix(err.Error(), "redis: "))
	}
	if u, _ := url.Parse(address); config.SentinelMaster != "" && u.Port() == "" {
		options.Addr = net.JoinHostPort(u.Hostname(), sentinelPort)
	}
	options.ContextTimeoutEnabled = true
	// Parley needs no push messages, and looking for them costs time on each call.
	options.Protocol = 2
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.DisableIdentity = true
	options.PipelinePoolSize = -1 // pipelines share the main pool
	// The defaults, 32 KiB each, are a large part of the heap once the pool is full.
	options.ReadBufferSize, options.WriteBufferSize = 16<<10, 4<<10
	options.DialTimeout = cmp.Or(options.DialTimeout, 5*time.Second)
	if err := loadCertificates(options.TLSConfig, config); err != nil {
		return nil, fmt.Errorf("redis: %w", err)
	}
	return options, nil
}

// checkURL refuses, without quoting them, the URLs in which part of a password
// could be taken for a port, path or option and so appear in an error.
func checkURL(address string) error {
	const form = "redis://USER:PASSWORD@HOST:PORT/DATABASE"
	u, err := url.Parse(address)
	switch {
	case err != nil, u.Fragment != "", u.Scheme != "unix" && strings.Contains(u.Opaque+u.Path+u.RawQuery, "@"):
		return errors.New("redis: the URL is not valid: write " + form + ", and percent-encode any / ? # % in the password")
	case u.Scheme != "redis" && u.Scheme != "rediss" && u.Scheme != "unix":
		return errors.New("redis: the URL must start with redis://, rediss:// or unix://")
	case u.Scheme != "unix" && u.Hostname() == "":
		return errors.New("redis: the URL has no host: write " + form)
	}
	return nil
}

// withoutPassword covers a server that quotes a command it does not know.
func withoutPassword(err error, password string) error {
	_, fromServer := errors.AsType[goredis.Error](err)
	if !fromServer || password == "" || !strings.Contains(err.Error(), password) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), password, "***"))
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// quietDialer puts off a failure to connect until the connection's first use.
// go-redis would print a failed dial through its process-wide logger; a failed
// write it only returns.
func quietDialer(options *goredis.Options) dialer {
	dial := goredis.NewDialer(options)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			// go-redis unwraps a handshake's error once.
			return failedConn{fmt.Errorf("%w", err)}, nil
		}
		return conn, nil
	}
}

// failedConn is a connection that could not be made.
type failedConn struct{ err error }

func (c failedConn) Read([]byte) (int, error)       { return 0, c.err }
func (c failedConn) Write([]byte) (int, error)      { return 0, c.err }
func (failedConn) Close() error                     { return nil }
func (failedConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (failedConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (failedConn) SetDeadline(time.Time) error      { return nil }
func (failedConn) SetReadDeadline(time.Time) error  { return nil }
func (failedConn) SetWriteDeadline(time.Time) error { return nil }
