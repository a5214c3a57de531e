package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/parley/parley/internal/text"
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
	options.ReadBufferSize = 16 << 10
	options.WriteBufferSize = 4 << 10
	options.DialTimeout = cmp.Or(options.DialTimeout, 5*time.Second)
	// Clouds drop an idle connection after some minutes, often without a word, and its next
	// call then waits out the read timeout. go-redis would keep one for 30 minutes.
	options.ConnMaxIdleTime = cmp.Or(options.ConnMaxIdleTime, 3*time.Minute)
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

// noSuchDatabase matches the ways in which servers refuse SELECT.
var noSuchDatabase = regexp.MustCompile(`(?i)DB index|\bselect\b|database`)

// withDatabaseFix adds the fix to a server's refusal of the URL's database number.
func withDatabaseFix(err error, number int) error {
	refusal, fromServer := errors.AsType[goredis.Error](err)
	if !fromServer || number == 0 || !noSuchDatabase.MatchString(refusal.Error()) {
		return err
	}
	return fmt.Errorf("%w: the server has no database %d: take it out of the URL, and keep bots apart with a key prefix (redis.prefix)", err, number)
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
			unconnected, _ := net.Pipe()
			// go-redis unwraps a handshake's error once.
			return failedConn{unconnected, fmt.Errorf("%w", err)}, nil
		}
		return conn, nil
	}
}

// failedConn is a connection that could not be made.
type failedConn struct {
	net.Conn
	err error
}

func (c failedConn) Read([]byte) (int, error)  { return 0, c.err }
func (c failedConn) Write([]byte) (int, error) { return 0, c.err }

// loadCertificates adds the configured files to secure, which is nil without TLS.
func loadCertificates(secure *tls.Config, config Config) error {
	switch {
	case secure == nil && config.CAFile+config.CertFile+config.KeyFile != "":
		return errors.New("certificate files need TLS: start the URL with rediss://")
	case (config.CertFile == "") != (config.KeyFile == ""):
		return errors.New("a client certificate needs both its certificate file and its key file")
	}
	if config.CAFile != "" {
		authorities, err := readPEM(config.CAFile)
		if err != nil {
			return fmt.Errorf("read the CA file: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return fmt.Errorf("the CA file %s holds no PEM certificate", config.CAFile)
		}
	}
	if config.CertFile == "" {
		return nil
	}
	// Reading the files for each connection picks up a renewed certificate.
	secure.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		certificate, certificateErr := readPEM(config.CertFile)
		key, keyErr := readPEM(config.KeyFile)
		pair, err := tls.X509KeyPair(certificate, key)
		if err = cmp.Or(certificateErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("load the client certificate: %w", err)
		}
		return &pair, nil
	}
	_, err := secure.GetClientCertificate(nil)
	return err
}

func readPEM(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := text.Decode(content)
	return []byte(decoded), err
}

// nodeDialer reaches the servers of a group. A certificate must name the URL's
// host, as those of hosted Clusters do, or else the server's own.
func nodeDialer(options *goredis.Options) dialer {
	byURL := goredis.NewDialer(options)
	if options.TLSConfig == nil {
		return byURL
	}
	own := &goredis.Options{DialTimeout: options.DialTimeout, TLSConfig: options.TLSConfig.Clone()}
	own.TLSConfig.ServerName = ""
	byAddress := goredis.NewDialer(own)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := byURL(ctx, network, address)
		if _, otherName := errors.AsType[x509.HostnameError](err); otherName {
			return byAddress(ctx, network, address)
		}
		return conn, err
	}
}
