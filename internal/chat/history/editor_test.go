package history

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/test/expect"
)

func TestAClaimStandsInForTheQueueOnlyBrieflyAndUntilARevision(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var e Editor
		claimed := time.Now()
		expect.Equal(t, e.MayBeRevisedSince(claimed), false)
		time.Sleep(freshClaim)
		expect.Equal(t, e.MayBeRevisedSince(claimed), true)

		claimed = time.Now()
		e.lastRevised = time.Now()
		time.Sleep(time.Millisecond)
		expect.Equal(t, e.MayBeRevisedSince(claimed), true)
		expect.Equal(t, e.MayBeRevisedSince(time.Now()), false)
	})
}
