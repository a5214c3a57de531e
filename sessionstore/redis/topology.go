package redis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const sentinelPort = "26379"

func newClient(config Config, o *goredis.Options) (goredis.UniversalClient, error) {
	if err := checkTopology(config, o); err != nil {
		return nil, err
	}
	if !config.Cluster && config.SentinelMaster == "" {
		o.Dialer = quietDialer(o)
		return goredis.NewClient(o), nil
	}
	addresses := []string{o.Addr}
	for _, address := range config.Addresses {
		address = strings.TrimSpace(address)
		// The error quotes nothing, as a URL here could hold a password.
		if host, port, _ := net.SplitHostPort(address); host == "" || port == "" || strings.ContainsAny(address, "@/") {
			return nil, fmt.Errorf("further address %d is not HOST:PORT", len(addresses))
		}
		addresses = append(addresses, address)
	}
	group := &goredis.UniversalOptions{
		Addrs: addresses, MasterName: config.SentinelMaster, SentinelPassword: config.SentinelPassword,
		Username: o.Username, Password: o.Password, DB: o.DB, ClientName: o.ClientName,
		Dialer: nodeDialer(o), TLSConfig: o.TLSConfig, Protocol: o.Protocol, DisableIdentity: o.DisableIdentity,
		MaintNotificationsConfig: o.MaintNotificationsConfig, ContextTimeoutEnabled: o.ContextTimeoutEnabled,
		MaxRetries: o.MaxRetries, MinRetryBackoff: o.MinRetryBackoff, MaxRetryBackoff: o.MaxRetryBackoff,
		DialTimeout: o.DialTimeout, ReadTimeout: o.ReadTimeout, WriteTimeout: o.WriteTimeout,
		ReadBufferSize: o.ReadBufferSize, WriteBufferSize: o.WriteBufferSize,
		DialerRetries: 1, // a call is retried anyway, and then asks anew where the master is
		PoolFIFO:      o.PoolFIFO, PoolSize: o.PoolSize, PoolTimeout: o.PoolTimeout, PipelinePoolSize: o.PipelinePoolSize,
		MinIdleConns: o.MinIdleConns, MaxIdleConns: o.MaxIdleConns, MaxActiveConns: o.MaxActiveConns,
		ConnMaxIdleTime: o.ConnMaxIdleTime, ConnMaxLifetime: o.ConnMaxLifetime,
	}
	if !config.Cluster {
		return goredis.NewFailoverClient(group.Failover()), nil
	}
	cluster := group.Cluster()
	cluster.ClusterStateReloadInterval = 5 * time.Second // a master that hangs sends no redirection
	return goredis.NewClusterClient(cluster), nil
}

func checkTopology(config Config, o *goredis.Options) error {
	sentinel := config.SentinelMaster != ""
	switch {
	case sentinel && config.Cluster:
		return errors.New("both Cluster and a Sentinel master are set: choose one")
	case !sentinel && config.SentinelPassword != "":
		return errors.New("a Sentinel password needs the name of the Sentinel master")
	case !sentinel && !config.Cluster && len(config.Addresses) > 0:
		return errors.New("further addresses need Cluster or a Sentinel master")
	case (sentinel || config.Cluster) && o.Network == "unix":
		return errors.New("a unix:// URL reaches only a standalone server")
	case config.Cluster && o.DB != 0:
		return errors.New("a Cluster has only database 0: use a key prefix instead")
	}
	return nil
}

// masters returns a client for each server that holds keys.
func (d database) masters(ctx context.Context) ([]*goredis.Client, error) {
	cluster, ok := d.client.(*goredis.ClusterClient)
	if !ok {
		return []*goredis.Client{d.client.(*goredis.Client)}, nil
	}
	var mu sync.Mutex
	var masters []*goredis.Client
	err := cluster.ForEachMaster(ctx, func(_ context.Context, master *goredis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, master)
		return nil
	})
	slices.SortFunc(masters, func(a, b *goredis.Client) int { return strings.Compare(a.Options().Addr, b.Options().Addr) })
	return masters, err
}
