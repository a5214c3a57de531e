package redis

import (
	"context"
	"errors"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

func TestAWriteCheckFindsAnyFullMasterOfACluster(t *testing.T) {
	access := fakeredis.Setup{}.Cluster(t)
	s := open(t, Config{URL: access.URL, Cluster: true})
	found := make(chan *goredis.Client, 16)
	expect.NoError(t, s.client.(*goredis.ClusterClient).ForEachMaster(t.Context(), func(_ context.Context, master *goredis.Client) error {
		found <- master
		return nil
	}))
	close(found)
	equal(t, "several masters", len(found) > 1, true)
	for master := range found {
		expect.NoError(t, master.ConfigSet(t.Context(), "maxmemory", "1").Err())
		if err := s.CheckWrite(t.Context()); !errors.Is(err, store.ErrFull) {
			t.Errorf("with %s full: got %v", master, err)
		}
		expect.NoError(t, master.ConfigSet(t.Context(), "maxmemory", "0").Err())
		expect.NoError(t, s.CheckWrite(t.Context()))
	}
}
