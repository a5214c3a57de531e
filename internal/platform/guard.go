package platform

import "context"

type guardKey struct{}

// WithGuard returns a context whose requests to a platform must each pass check first. One call of an
// adapter can make several, such as a search and then an edit. A process that froze between them may
// have lost its session, and its edit would then undo its successor's.
func WithGuard(ctx context.Context, check func() error) context.Context {
	return context.WithValue(ctx, guardKey{}, check)
}

// CheckGuard is for an adapter to call before each request. It returns nil if ctx has no guard.
func CheckGuard(ctx context.Context) error {
	if check, ok := ctx.Value(guardKey{}).(func() error); ok {
		return check()
	}
	return nil
}
