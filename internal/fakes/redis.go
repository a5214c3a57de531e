package fakes

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// RedisServer is a real redis-server that belongs to one test. Call its methods
// from the test's goroutine.
type RedisServer struct {
	t       testing.TB
	program string
	dir     string
	port    int
	process *exec.Cmd // nil while stopped
}

// Redis starts an empty server on a free loopback port and kills it when the
// test ends. See [Program] for what happens if redis-server is not installed.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	s := &RedisServer{t: t, program: Program(t, "redis-server"), dir: t.TempDir()}
	t.Cleanup(s.Stop)
	var err error
	// Another process can take the port before the server binds it.
	for range 5 {
		if s.port, err = freeRedisPort(); err != nil {
			continue
		}
		if err = s.launch(); err == nil {
			return s
		}
	}
	t.Fatalf("start redis-server: %v", err)
	return nil
}

// URL is the server's address, which stays the same across restarts.
func (s *RedisServer) URL() string { return fmt.Sprintf("redis://127.0.0.1:%d", s.port) }

// Stop kills the server, if it is running. Writes that it acknowledged are kept
// for the next Start.
func (s *RedisServer) Stop() {
	if s.process == nil {
		return
	}
	_ = s.process.Process.Kill() // fails only if it has exited already
	_ = s.process.Wait()         // reports the kill
	s.process = nil
}

// Start runs a stopped server again and returns once it has loaded its data.
func (s *RedisServer) Start() {
	s.t.Helper()
	if s.process != nil {
		return
	}
	if err := s.launch(); err != nil {
		s.t.Fatalf("restart redis-server: %v", err)
	}
}

// launch waits for the server's own word that it is ready: a reply on the port
// could come from another test's server.
func (s *RedisServer) launch() error {
	process := exec.Command(s.program, //nolint:noctx // ended by Stop
		"--bind", "127.0.0.1", "--port", strconv.Itoa(s.port), "--dir", s.dir,
		"--save", "", "--appendonly", "yes", "--appendfsync", "no", "--auto-aof-rewrite-percentage", "0")
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	process.Stderr = process.Stdout
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	watchdog := time.AfterFunc(30*time.Second, func() { _ = process.Process.Kill() })
	defer watchdog.Stop()

	var log strings.Builder
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return nil
		}
		fmt.Fprintln(&log, lines.Text())
	}
	s.Stop()
	return errors.New("it never became ready:\n" + log.String())
}

func freeRedisPort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	return port, listener.Close()
}
