package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// Without these, each run has its short form. scripts/faults runs the long one.
var (
	suiteSeed     = flag.Uint64("faults.seed", 1, "the seed of the fault suite's load and faults")
	suiteFaults   = flag.Int("faults.count", 0, "how many faults befall the processes and the store")
	suiteMessages = flag.Int("faults.messages", 0, "how many messages the fault suite sends")
)

// faultSuite is one run's three processes, with what was done to them.
type faultSuite struct {
	*world
	run        suiteRun
	balancer   *balancer // nil unless a workspace is over HTTP
	workspaces []*slackChat
	discord    *discordChat
	// venues are dealt the load in turn, so one may be listed twice.
	venues  []*venue
	members [3]*member
	author  *author
	desk    *toolServer
	counts  *tally
	// complain is told of each breach.
	complain func(format string, args ...any)

	// talk guards the chats and conversations, which the load's goroutines share.
	talk          sync.Mutex
	conversations []*conversation
	errands       []*errand
	routines      []*routine
	load          sync.WaitGroup
	dealt         int   // how many conversations have been given a venue in turn
	sharedChannel place // the latest that both workspaces are in

	errandChannels []errandChannel
	launched       int // how many processes have been started

	leaving []*instance // those that were sent SIGTERM
	asleep  *member     // the last to be frozen, which may not have woken yet
	waking  sync.WaitGroup
	// onWaking is what processes logged just after a SIGCONT.
	onWaking logBuffer
}

// play sends the load through the faults, and audits what came of it.
func (s *faultSuite) play() {
	began := time.Now()
	s.t.Cleanup(s.load.Wait)
	calm := s.troublePlatforms()

	// Each fault has its share of the load, which goes on through the next ones.
	plan, chance := seeded("load"), seeded("faults")
	for i, fault := range s.run.dealFaults(chance, s.run.faults) {
		share := s.run.messages*(i+1)/s.run.faults - s.run.messages*i/s.run.faults
		for _, c := range s.planConversations(plan, share) {
			s.load.Go(func() { s.converse(c) })
		}
		s.startErrands(errandsPerFault)
		s.startRoutines()
		if i == 0 {
			time.Sleep(loadSpread) // until answers are under way
		}
		spaced := time.After(faultSpacing)
		struck := time.Now()
		fault.strike(s, chance)
		s.countRunsDueSince(struck)
		<-spaced
		s.counts.add("fault: "+fault.name, 1)
	}
	s.waking.Wait()
	s.load.Wait()
	calm()
	lastDue := s.finishRoutines()
	s.finishErrands()
	s.drain()

	for _, c := range s.conversations {
		s.audit(c)
	}
	for _, e := range s.errands {
		s.auditErrand(e)
	}
	s.auditEffects()
	for _, r := range s.routines {
		s.auditRoutine(r, s.readRuns(r), lastDue)
	}
	s.auditPlaces()
	s.auditTokens()
	s.auditPrompts()
	s.judge(lastDue)
	s.t.Logf("seed %d, %s\n%s", *suiteSeed, time.Since(began).Round(time.Second), s.counts)
}

func newFaultSuite(t *testing.T, run suiteRun) *faultSuite {
	run.faults = cmp.Or(*suiteFaults, run.faults)
	run.messages = cmp.Or(*suiteMessages, run.messages)
	s := &faultSuite{run: run, counts: newTally(), complain: t.Errorf}
	s.world = newWorld(t, s.openPlatforms(t), run.store)
	s.desk = newToolServer(t, s.counts)
	s.openErrandChannels()
	s.author = &author{counts: s.counts, written: map[string]string{}}
	s.model.SetRules(fakemodel.Rules{Unrecorded: true})
	s.model.Handle(s.author.respond)
	for i := range s.members {
		s.members[i] = &member{}
		if run.store == onSentinel {
			s.members[i].link = newStoreLink(t, s.sentinels)
		}
		s.launch(s.members[i])
	}
	return s
}

// drain lets the processes finish and stops them, so that no write escapes the audit.
func (s *faultSuite) drain() {
	s.flush()
	// Discord's intake may still be pausing between tries at the store.
	deadline := time.Now().Add(15 * time.Second)
	for _, c := range s.conversations {
		for _, q := range c.questions {
			s.until("intake to end", func() bool { return s.arrived(q.message) || time.Now().After(deadline) })
		}
	}
	s.idle()
	for _, m := range s.members {
		m.stop()
	}
	for _, old := range s.leaving {
		equal(s.t, "a rolled process's exit", old.wait(), nil)
	}
}

// judge fails a run that was too mild to show anything.
func (s *faultSuite) judge(lastDue time.Time) {
	s.counts.add(countDiscarded, len(s.author.written))
	for _, name := range slices.Concat([]string{countAnswered, countPreviewed, countSplit, countDiscarded}, errandsMustSee, workspacesMustSee, s.routinesMustSee(lastDue), s.run.mustSee) {
		if s.counts.of(name) == 0 {
			s.t.Errorf("the run had none of this: %s", name)
		}
	}
	if missed := s.counts.of(countNotAccepted+"slack") + s.counts.of(countNotAccepted+"discord"); missed > s.run.messages/20 {
		s.t.Errorf("%d of %d messages were not accepted", missed, s.run.messages)
	}
}

// seeded returns the suite's own random numbers for one purpose.
func seeded(purpose string) *rand.Rand {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(*suiteSeed, purpose))
	return rand.New(rand.NewChaCha8(seed))
}

func between(chance *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(chance.Int64N(int64(most-least)))
}

// tally is the run's counts, by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

// newTally starts with the counts that are worth printing as zero.
func newTally() *tally {
	return &tally{counts: map[string]int{
		string(lost): 0, string(doubled): 0, string(halfWritten): 0, string(disordered): 0, string(stateAstray): 0,
		string(repeated): 0, string(unapproved): 0, string(notAsShown): 0, string(undecided): 0, string(misrecorded): 0, string(untold): 0,
		string(misdelivered): 0, string(crossed): 0, string(runMissing): 0, string(runDoubled): 0, string(runUntimely): 0,
		countStale: 0, countOvertaken: 0, countNotAccepted + "slack": 0, countNotAccepted + "discord": 0,
	}}
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name] += n
}

func (t *tally) of(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[name]
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&out, "%6d  %s\n", t.counts[name], name)
	}
	return out.String()
}
