// Package queuetest is the conformance suite that every queue must pass.
//
// The clock is the store's, so the suite cannot move it. It uses short times and
// polls, and leaves queue.Memory and queue.FollowMemory to RunOnFakeClock.
package queuetest

import (
	"testing"

	"github.com/parley/parley/internal/store/queue"
)

// Run tests a queue. It calls open once in each subtest, one at a time, for an
// empty queue.
func Run(t *testing.T, open func(t *testing.T) queue.Queue) {
	for _, c := range []struct {
		name string
		test func(*driver)
	}{
		{"an empty queue reads as empty", emptyQueue},
		{"entries keep their order and bytes", entriesKeepOrder},
		{"an ID is accepted once", idAcceptedOnce},
		{"a full session refuses and remembers", fullSession},
		{"a full queue refuses and remembers", fullQueue},
		{"notes stay apart from entries", notes},
		{"a note withholds an entry", noteWithholds},
		{"stats follow the entries", statsFollowEntries},
		{"listing sessions leases nothing", listingLeasesNothing},

		{"a claim keeps to its lanes", claimKeepsToLanes},
		{"an entry that joins a session does not change its lane", joiningEntryKeepsLane},
		{"a release can move a session to another lane", releaseMovesLane},
		{"a release moves no session without entries", releaseMovesNoEmptySession},
		{"a claim takes the longest due first", claimLongestDueFirst},
		{"an accepted entry can bring a claim", enqueueAndClaim},
		{"a leased session is not claimed", leasedIsNotClaimed},
		{"a successor inherits an expired lease", successorInherits},
		{"an expired lease holds until it is taken", expiredLeaseHolds},
		{"only the holder changes a session", onlyHolderChanges},
		{"renewal answers for each hold", renewalAnswersEach},
		{"acquire excludes others", acquireExcludes},
		{"acquire needs no entries", acquireWithoutEntries},
		{"acquire takes over and counts no attempt", acquireTakesOver},
		{"an acquired lease expires", acquiredLeaseExpires},

		{"release keeps the work", releaseKeepsWork},
		{"a refund takes back one attempt", refund},
		{"a delay holds despite new entries", delayHolds},
		{"a delay outlasts an acquired lease", delayOutlastsAcquire},
		{"a delay ends", delayEnds},
		{"finish removes entries by name", finishByName},
		{"finish starts the session afresh", finishClears},
		{"finish leaves other sessions alone", finishKeepsToSession},
		{"a signal needs entries", signalNeedsEntries},

		{"a follow is stored only with an accepted entry", followWithEntry},
		{"follows are set and removed", followsSetAndRemoved},
		{"recent follows page from the latest", recentFollows},

		{"awkward names stay apart", awkwardNames},
		{"racing offers of one ID admit one", racingDuplicates},
		{"racing offers respect the depth", racingDepth},
		{"racing leases have one winner", racingLeases},
		{"many workers keep each session in order", manyWorkers},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(&driver{T: t, q: open(t)}) })
	}
}
