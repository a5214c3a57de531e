package mcp

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parley/parley/internal/text"
)

// exitGrace is how long a program has to end after its input does, and again after a signal.
const exitGrace = 500 * time.Millisecond

// child is a server's program, and whatever that starts.
type child struct {
	command       *exec.Cmd
	group         *processGroup
	input, output *os.File
	exited        chan struct{}
}

func startChild(config Config) (*child, error) {
	c := &child{command: exec.Command(findProgram(config), config.Command[1:]...), exited: make(chan struct{})} //nolint:noctx // stop ends it, with its group
	c.command.Env = environment(config.Env)
	c.command.Dir = config.Folder
	if config.Stderr != nil {
		c.command.Stderr = config.Stderr
	}
	err := c.start()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, problemf("its program is not on the PATH; check mcp.%s.command", config.Name)
	}
	if err != nil {
		return nil, problemf("its program cannot be started (%v); check mcp.%s.command", text.Pathless(err), config.Name)
	}
	return c, nil
}

// findProgram looks on the server's own PATH first, if it has one.
func findProgram(config Config) string {
	name := config.Command[0]
	if filepath.Base(name) == name {
		for _, folder := range filepath.SplitList(config.Env["PATH"]) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return name
}

// environment is never nil, which would pass on all of Parley's variables.
func environment(own map[string]string) []string {
	variables := []string{}
	for _, name := range inheritedVariables {
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, name+"="+value)
		}
	}
	for name, value := range own { // of two with one name, the later counts
		variables = append(variables, name+"="+value)
	}
	return variables
}

// start uses pipes of its own, since exec's are closed at the program's end with its last answer unread.
func (c *child) start() error {
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	output, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, input.Close())
	}
	defer stdout.Close()
	c.command.Stdin = stdin
	c.command.Stdout = stdout
	c.input = input
	c.output = output

	started := make(chan error)
	go c.run(started)
	if err = <-started; err != nil {
		_, _ = input.Close(), output.Close()
	}
	return err
}

func (c *child) run(started chan<- error) {
	// Linux signals a child when the thread that started it ends, so that thread must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var err error
	c.group, err = startInGroup(c.command)
	started <- err
	if err != nil {
		return
	}
	_ = c.command.Wait() // ending reports it
	c.group.kill()       // or what the program started would live on, and hold the pipes open
	close(c.exited)
}

// stop closes the program's input, then asks it to end, and then kills it.
func (c *child) stop() {
	defer c.output.Close()
	_ = c.input.Close() // the SDK may have
	if c.exitsWithin(exitGrace) {
		return
	}
	c.group.terminate()
	if !c.exitsWithin(exitGrace) {
		_ = c.command.Process.Kill() // it may have just ended
		<-c.exited
	}
}

func (c *child) exitsWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// ending says how the program ended. It waits a moment, since its output closes first.
func (c *child) ending() (how string, ended bool) {
	if !c.exitsWithin(exitGrace) {
		return "", false
	}
	return c.command.ProcessState.String(), true
}

func (c *child) transport() sdk.Transport {
	return &sdk.IOTransport{
		Reader: io.NopCloser(&messageLines{from: bufio.NewReader(c.output)}), Writer: timedWriter{c.input}, MaxLineLength: maxMessageBytes,
	}
}

// timedWriter gives up on a program that has stopped reading.
type timedWriter struct{ *os.File }

func (w timedWriter) Write(p []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(answerTimeout)) // Windows has none for pipes
	return w.File.Write(p)
}
