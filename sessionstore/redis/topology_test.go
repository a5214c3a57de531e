package redis

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// rule is the ACL rule that docs/stores.md says is enough.
const rule = "~parley:* +@read +@write +@scripting +@transaction +@connection -@dangerous +time +info +cluster|slots"

var secured = fakeredis.Setup{Rule: rule}

func TestTheDocsGiveTheTestedRule(t *testing.T) {
	page, err := os.ReadFile("../../docs/stores.md")
	expect.NoError(t, err)
	equal(t, "the page has the rule", strings.Contains(string(page), rule+"\n"), true)
}

func TestConformanceInEachTopology(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]fakeredis.Setup{"Redis": secured, "Valkey": {Valkey: true, Rule: rule}} {
		for topology, start := range map[string]func(testing.TB) fakeredis.Access{
			"standalone": setup.Standalone,
			"Cluster":    setup.Cluster,
			"Sentinel":   func(t testing.TB) fakeredis.Access { return setup.Sentinels(t).Access },
		} {
			t.Run(name+" "+topology, func(t *testing.T) {
				t.Parallel()
				config := Config(start(t))
				conform(t, config, func(*backend) {})
				checks := map[bool]int{false: 2, true: 6}[config.Cluster]
				s := open(t, config)
				equal(t, "problems", problems(t, s, checks), "")
				durability, err := s.Durability(t.Context())
				expect.NoError(t, err)
				equal(t, "checks of durability", len(durability), checks)
				for _, check := range durability {
					equal(t, check.Check, check.Problem, "")
				}
			})
		}
	}
}

func TestTheStoreWorksOnAfterEachFailover(t *testing.T) {
	t.Parallel()
	group := fakeredis.Setup{}.Sentinels(t)
	s, ctx := open(t, Config(group.Access)), t.Context()
	enqueue(t, s, offer("m"))
	hold := queue.Hold{Session: "s", Token: "t"}
	take(t, s, hold)
	for version := range int64(2) {
		before := masterPort(t, s)
		expect.NoError(t, s.Sessions().Commit(ctx, turn(version)))
		group.Failover()
		equal(t, "the master moved", masterPort(t, s) != before, true)
		view, err := s.Sessions().Read(ctx, "s", "main", 0)
		expect.NoError(t, err)
		equal(t, "version", view.Version, version+1)
		expect.NoError(t, s.Queue().Checkpoint(ctx, hold, time.Hour, object))
	}
	admission, err := s.Queue().Enqueue(ctx, offer("m"))
	expect.NoError(t, err)
	equal(t, "admission", admission, queue.Duplicate)
}

func masterPort(t *testing.T, s *backend) string {
	t.Helper()
	info, err := readInfo(t.Context(), s.client.(*goredis.Client))
	expect.NoError(t, err)
	return info["tcp_port"]
}

func TestAGroupOpensFromAnyAddressAndNamesAMissingSetting(t *testing.T) {
	t.Parallel()
	stopped := fakeredis.Start(t)
	cluster, sentinel := Config(fakeredis.Setup{}.Cluster(t)), Config(fakeredis.Setup{}.Sentinels(t).Access)
	stopped.Stop()
	refused(t, Config{URL: cluster.URL}, "redis.cluster")
	refused(t, Config{URL: sentinel.URL}, "redis.sentinel_master")
	refused(t, Config{URL: sentinel.URL, SentinelMaster: "other"}, `no master named "other"`)
	refused(t, Config{URL: fakeredis.Start(t).URL(), Cluster: true}, "cluster support disabled")
	for _, config := range []Config{cluster, sentinel} {
		config.URL = stopped.URL()
		expect.NoError(t, open(t, config).CheckWrite(t.Context()))
		config.Addresses = nil
		refused(t, config, "connection refused")
	}
}

func TestSettingsThatDoNotFitAreRefused(t *testing.T) {
	t.Parallel()
	good, stranger := Config(secured.Standalone(t)), secured.Standalone(t)
	missing := filepath.Join(t.TempDir(), "missing")
	for cause, spoil := range map[string]func(*Config){
		"choose one":          func(c *Config) { c.Cluster, c.SentinelMaster = true, "main" },
		"Sentinel password":   func(c *Config) { c.SentinelPassword = "sesame" },
		"further addresses":   func(c *Config) { c.Addresses = []string{"127.0.0.1:1"} },
		"is not HOST:PORT":    func(c *Config) { c.Cluster, c.Addresses = true, []string{c.URL} },
		"only database 0":     func(c *Config) { c.Cluster, c.URL = true, c.URL+"/1" },
		"only a standalone":   func(c *Config) { *c = Config{URL: "unix://" + missing, Cluster: true} },
		"need TLS":            func(c *Config) { c.URL = strings.Replace(c.URL, "rediss", "redis", 1) },
		"needs both":          func(c *Config) { c.KeyFile = "" },
		"read the CA file":    func(c *Config) { c.CAFile = missing },
		"no PEM certificate":  func(c *Config) { c.CAFile = c.KeyFile },
		"does not match":      func(c *Config) { c.KeyFile = stranger.KeyFile },
		"unknown authority":   func(c *Config) { c.CAFile = stranger.CAFile },
		"match localhost":     func(c *Config) { c.URL = strings.Replace(c.URL, "127.0.0.1", "localhost", 1) },
		"NOPERM":              func(c *Config) { c.Prefix = "other" },
		"redis: open 127.0.0": func(c *Config) { c.CertFile, c.KeyFile = "", "" },
	} {
		config := good
		spoil(&config)
		refused(t, config, cause)
	}
}

func TestANodesCertificateMayNameTheNodeOrTheURLsHost(t *testing.T) {
	options, err := clientOptions(Config(secured.Standalone(t)))
	expect.NoError(t, err)
	_, port, _ := strings.Cut(options.Addr, ":")
	for _, c := range []struct {
		urlHost, node string
		trusted       bool
	}{{"127.0.0.1", "localhost", true}, {"localhost", "127.0.0.1", true}, {"localhost", "localhost", false}} {
		options.TLSConfig = &tls.Config{RootCAs: options.TLSConfig.RootCAs, ServerName: c.urlHost}
		conn, err := nodeDialer(options)(t.Context(), "tcp", c.node+":"+port)
		equal(t, c.urlHost+" and "+c.node, err == nil, c.trusted)
		if err == nil {
			_ = conn.Close()
		}
	}
}

// problems returns what Examine objects to, a line each.
func problems(t *testing.T, s *backend, checks int) (lines string) {
	t.Helper()
	findings := s.Examine(t.Context())
	equal(t, "checks", len(findings), checks)
	for _, finding := range findings {
		if finding.Problem != "" {
			lines += finding.Check + ": " + finding.Problem + "\n"
		}
	}
	return lines
}

func TestExamineNamesEachProblemAndItsFix(t *testing.T) {
	has := func(got, want string) {
		t.Helper()
		equal(t, strconv.Quote(got)+" has "+want, strings.Contains(got, want), true)
	}
	has(serverInfo{"redis_version": "6.2.14"}.versionProblem(), "upgrade to Redis 7.0")
	has(serverInfo{"aof_enabled": "1", "aof_last_write_status": "err"}.diskProblem(), "free space")

	withoutInfo := fakeredis.Setup{Rule: rule + " -info"}.Standalone(t)
	has(problems(t, open(t, Config(withoutInfo)), 1), "+info")
}
