package e2e

import (
	"math/rand/v2"
	"testing"
)

// suiteRun is one kind of deployment that the fault suite tries.
type suiteRun struct {
	name  string
	store storeKind
	// overHTTP is how many of the two Slack workspaces send signed requests through a load
	// balancer. The others use Socket Mode.
	overHTTP int
	// withDiscord puts half the load on Discord.
	withDiscord bool
	// deal returns one round of faults.
	deal func(*rand.Rand) []fault
	// faults and messages are the size of the short form, which has every kind of fault.
	faults, messages int
	// mustSee are the counts without which the run has missed its point.
	mustSee []string
}

var suiteRuns = []suiteRun{
	{name: "redis", store: onSentinel, overHTTP: 1, withDiscord: true, deal: dealOnRedis, faults: 7, messages: 280, mustSee: []string{countLateCommits}},
	{name: "http", store: onSentinel, overHTTP: 2, deal: dealOnRedis, faults: 7, messages: 140, mustSee: []string{countLateCommits, countSlackRetries}},
	{name: "sqlite", store: onSQLite, withDiscord: true, deal: dealOnSQLite, faults: 7, messages: 140, mustSee: []string{countLockHeld}},
}

func TestThePromiseHoldsThroughFaults(t *testing.T) {
	t.Parallel()
	for _, run := range suiteRuns {
		t.Run(run.name, func(t *testing.T) {
			t.Parallel()
			newFaultSuite(t, run).play()
		})
	}
}

var (
	killed        = fault{"SIGKILL", (*faultSuite).kill}
	frozen        = fault{"SIGSTOP past the lease", (*faultSuite).pause}
	rolled        = fault{"SIGTERM, rolling", (*faultSuite).roll}
	linkStalled   = fault{"link to Redis stalled past the lease", (*faultSuite).cutOff}
	redisKilled   = fault{"Redis killed and restarted", (*faultSuite).restartStore}
	failedOver    = fault{"Sentinel failover", (*faultSuite).failOver}
	frozenInWrite = fault{"SIGSTOP past the lease, in a write to SQLite", (*faultSuite).pauseInWrite}
	killedInWrite = fault{"SIGKILL in a write to SQLite", (*faultSuite).killInWrite}
	frozenInCall  = fault{"SIGSTOP past the lease, in a tool call", (*faultSuite).pauseInCall}
	killedInCall  = fault{"SIGKILL in a tool call", (*faultSuite).killInCall}
)

// dealOnRedis returns ten faults, whose first seven hold every kind.
func dealOnRedis(chance *rand.Rand) []fault {
	starts := append(shuffled(chance, killed, killedInCall, rolled), shuffled(chance, killed, rolled)...)
	others := append(shuffled(chance, frozenInCall, linkStalled, redisKilled, failedOver), frozen)
	return alternate(others, starts)
}

// dealOnSQLite returns ten faults, whose first seven hold every kind.
func dealOnSQLite(chance *rand.Rand) []fault {
	starts := append(shuffled(chance, killed, killedInWrite, killedInCall, rolled), rolled)
	others := append(shuffled(chance, frozen, frozenInWrite, frozenInCall), shuffled(chance, frozen, frozenInWrite)...)
	return alternate(starts, others)
}

// alternate keeps apart the faults that start a process, since Discord allows a login
// only every 5 s.
func alternate(first, second []fault) (dealt []fault) {
	for i := range first {
		dealt = append(dealt, first[i], second[i])
	}
	return dealt
}

func shuffled(chance *rand.Rand, faults ...fault) []fault {
	chance.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// dealFaults deals as many rounds as n faults take.
func (r suiteRun) dealFaults(chance *rand.Rand, n int) (dealt []fault) {
	for len(dealt) < n {
		dealt = append(dealt, r.deal(chance)...)
	}
	return dealt[:n]
}
