package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// transaction remembers its first error. After one, statements do nothing, find
// no rows, and all is rolled back.
type transaction struct {
	ctx  context.Context
	conn *connection
	now  int64 // read once the transaction has begun, so a writer has the lock
	err  error
}

// read runs work on one snapshot of the file, and takes no write lock.
func (s *backend) read(ctx context.Context, operation string, work func(*transaction)) error {
	return failed(operation, s.readers.read(ctx, work))
}

// within returns what work finds in a read or a write, or only the error if that fails.
func within[T any](ctx context.Context, run func(context.Context, string, func(*transaction)) error, operation string, work func(*transaction) T) (T, error) {
	var value, zero T
	if err := run(ctx, operation, func(tx *transaction) { value = work(tx) }); err != nil {
		return zero, err
	}
	return value, nil
}

func (p *pool) read(ctx context.Context, work func(*transaction)) error {
	return p.use(ctx, func(c *connection) error { return c.transact(ctx, "BEGIN", work) })
}

func failed(operation string, err error) error {
	if err != nil {
		return fmt.Errorf("sqlite: %s: %w", operation, err)
	}
	return nil
}

// transact heeds ctx only while it waits. Once begun a transaction runs to its
// end, so that a cancelled call has never been committed.
func (c *connection) transact(ctx context.Context, begin string, work func(*transaction)) error {
	tx := &transaction{ctx: context.WithoutCancel(ctx), conn: c}
	err := retryBusy(ctx, func() error {
		tx.err = nil
		tx.exec(begin)
		return tx.err
	})
	if err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			tx.err = nil
			tx.exec("ROLLBACK") // fails if SQLite rolled back by itself
		}
	}()
	tx.now = time.Now().UnixMicro()
	work(tx)
	tx.exec("COMMIT")
	committed = tx.err == nil
	return tx.err
}

func (tx *transaction) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// after returns the stored form of a time that is d from now.
func (tx *transaction) after(d time.Duration) int64 { return tx.now + d.Microseconds() }

// prepare returns nil once the transaction has failed.
func (tx *transaction) prepare(query string) *sql.Stmt {
	if tx.err != nil {
		return nil
	}
	statement, known := tx.conn.statements[query]
	if !known {
		statement, tx.err = tx.conn.PrepareContext(tx.ctx, query)
		if tx.err != nil {
			return nil
		}
		tx.conn.statements[query] = statement
	}
	return statement
}

// exec returns the number of rows changed.
func (tx *transaction) exec(query string, args ...any) (changed int64) {
	statement := tx.prepare(query)
	if statement == nil {
		return 0
	}
	var result sql.Result
	result, tx.err = statement.ExecContext(tx.ctx, args...)
	if tx.err == nil {
		changed, tx.err = result.RowsAffected()
	}
	return changed
}

type row struct {
	tx  *transaction
	row *sql.Row
}

func (tx *transaction) row(query string, args ...any) row {
	if statement := tx.prepare(query); statement != nil {
		return row{tx, statement.QueryRowContext(tx.ctx, args...)}
	}
	return row{}
}

// into leaves its targets alone if there is no row.
func (r row) into(targets ...any) (found bool) {
	if r.row == nil {
		return false
	}
	err := r.row.Scan(targets...)
	if !errors.Is(err, sql.ErrNoRows) {
		r.tx.fail(err)
	}
	return err == nil
}

// one returns the only column of a query's first row, or zero if there is no row.
func one[T any](tx *transaction, query string, args ...any) (value T) {
	tx.row(query, args...).into(&value)
	return value
}

// collect returns a value per row. columns says where in it each column goes.
func collect[T any](tx *transaction, columns func(*T) []any, query string, args ...any) (values []T) {
	statement := tx.prepare(query)
	if statement == nil {
		return nil
	}
	rows, err := statement.QueryContext(tx.ctx, args...)
	if err != nil {
		tx.fail(err)
		return nil
	}
	defer func() { tx.fail(rows.Close()) }()
	for tx.err == nil && rows.Next() {
		var value T
		tx.fail(rows.Scan(columns(&value)...))
		values = append(values, value)
	}
	tx.fail(rows.Err())
	return values
}

// oneColumn is collect's columns for a plain value.
func oneColumn[T any](value *T) []any { return []any{value} }

// pastPrefix sorts after every name with the prefix, as UTF-8 has no byte 0xff.
func pastPrefix(prefix string) string { return prefix + "\xff" }

// firstName returns the least name that has the prefix and sorts past after.
func firstName(prefix, after string) string {
	if after == "" {
		return prefix
	}
	return max(prefix, after+"\x00")
}
