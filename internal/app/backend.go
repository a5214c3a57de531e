package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/redis"
	"github.com/parley/parley/sessionstore/sqlite"
)

// OpenBackend opens Redis if its URL is set, and the embedded store if not. A caller
// that stores nothing passes a context from store.ForInspection, here or to Open.
func OpenBackend(ctx context.Context, settings config.Config) (store.Backend, error) {
	if url := settings.Redis.URL.Reveal(); url != "" {
		r := settings.Redis
		opened, err := redis.Open(ctx, redis.Config{
			URL: url, Prefix: r.Prefix, Cluster: r.Cluster, Addresses: r.Addresses,
			SentinelMaster: r.SentinelMaster, SentinelPassword: r.SentinelPassword.Reveal(),
			CAFile: r.CAFile, CertFile: r.CertFile, KeyFile: r.KeyFile,
		})
		return asBackend(opened, err, "check REDIS_URL, and that Redis is running")
	}
	path, err := settings.DatabasePath()
	if err != nil {
		return nil, err
	}
	opened, err := sqlite.Open(ctx, path)
	return asBackend(opened, err, "PARLEY_HOME sets the folder")
}

func asBackend(opened sessionstore.StoreCloser, err error, fix string) (store.Backend, error) {
	if err != nil {
		return nil, fmt.Errorf("cannot open the store (%s): %w", fix, err)
	}
	return opened.(store.Backend), nil
}

func openIfStored(ctx context.Context, settings config.Config) (store.Backend, error) {
	if settings.Redis.URL == "" {
		path, _ := settings.DatabasePath() // OpenBackend reports its error
		if _, err := os.Stat(path); path != "" && errors.Is(err, fs.ErrNotExist) {
			return local.New(nil), nil
		}
	}
	return OpenBackend(ctx, settings)
}
