package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
)

// watchSignals returns a context that ends when the process is asked to. A process
// that a signal killed would keep its session from others until the lease lapsed.
func watchSignals() (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE) // the write fails instead
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	return ctx, stop
}

// readerLeft reports that standard output is a pipe whose reader has had enough,
// as head does. That needs no message.
func readerLeft(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Path == os.Stdout.Name() && errors.Is(failure, syscall.EPIPE)
}
