package console_test

import (
	"net/http"
	"testing"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	"github.com/parley/parley/internal/usage"
)

func TestThePlaygroundsCostShowsInTheCurrencyThatIsSet(t *testing.T) {
	model := fakemodel.New(t)
	model.Next(fakemodel.Says("12345678")) // two tokens
	s := serve(t, append(withModel(model), "PARLEY_CURRENCY=eur", "PARLEY_MODEL_PRICE_INPUT=0", "PARLEY_MODEL_PRICE_OUTPUT=1 000 000 €")...)
	s.post("/console/playground/turn", "message", "hello").is(http.StatusOK, `"cost":"€2.00"`)
	page := s.get("/console/overview?measure=cost").is(http.StatusOK, "<b>€2.00</b>")
	equal(t, page.find(`text-anchor="end">([^<]*)`), []string{"0", "0.5", "1", "1.5", "2"})
	s.get("/console/usage.csv").is(http.StatusOK, ",2,EUR,0,0,0\n")
}

func TestUsageWithNoPriceIsNeverShownAsZero(t *testing.T) {
	s := serve(t)
	s.Engine.Usage.Record(usage.Account{Model: "default"}, usage.Amount{Turns: 1, Input: 5})
	s.get("/console/overview?measure=cost").is(http.StatusOK, "<b>no price</b>").lacks("$0")
	s.Engine.Usage.Record(usage.Account{Model: "default"}, usage.Amount{Input: 5, Priced: 5, Estimated: 5, Cost: usage.Unit})
	s.get("/console/overview").is(http.StatusOK, "$1.00*†", "* Includes an estimate. † Leaves out tokens with no price.")
}

func TestAMonthThatCannotBeReadIsExplained(t *testing.T) {
	s := serve(t)
	for _, page := range []string{"overview", "usage.csv"} {
		s.get("/console/"+page+"?month=soon").is(http.StatusBadRequest, "as a month")
	}
}
