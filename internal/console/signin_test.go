package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/console"
	"github.com/parley/parley/internal/fakes"
)

func TestTheCookieWorksOnAnyInstanceUntilItExpiresOrTheKeyChanges(t *testing.T) {
	first, second, rekeyed := serve(t, withKey), serve(t, withKey), serve(t, withKey+"!")
	const toSignIn = "/console/sign-in?next=%2Fconsole%2Faudit"
	first.get("/console/audit").leadsTo(toSignIn)
	signedIn := first.with("Origin: https://console.example", "Sec-Fetch-Site: same-origin").post("/console/sign-in", "key", " "+key+"\n", "next", "/console/audit")
	signedIn.leadsTo("/console/audit")
	cookie := must(http.ParseSetCookie(signedIn.header.Get("Set-Cookie")))
	if !cookie.HttpOnly || !cookie.Secure || cookie.MaxAge != 12*3600 || strings.Contains(cookie.Value, "horse") {
		t.Errorf("the cookie is %s", cookie)
	}
	header := "Cookie: " + cookie.Name + "="
	second.with(header + cookie.Value).get("/console/audit").is(http.StatusOK)
	second.with(header + cookie.Value).get("/contexts/names").is(http.StatusUnauthorized)
	rekeyed.with(header + cookie.Value).get("/console/audit").leadsTo(toSignIn)
	for _, value := range []string{console.Pass(key, time.Now().Unix()-1), "9" + cookie.Value, key, ""} {
		second.with(header + value).get("/console/audit").leadsTo(toSignIn)
	}
}

func TestNothingIsShownOrChangedBeforeSigningIn(t *testing.T) {
	s := serve(t, withKey)
	s.put(team, "context", "plans", "text")
	s.get("/console/sign-in").is(http.StatusOK).lacks(team)
	s.post("/console/contexts/plans/delete?team="+team).is(http.StatusUnauthorized, "signed out")
	s.post("/console/playground/turn", "message", "hello").is(http.StatusUnauthorized)
	equal(t, must(s.operator(team).ItemExists(t.Context(), "context", "plans")), true)
}

func TestWrongKeysAreLimitedAcrossInstancesAndRightOnesAreNot(t *testing.T) {
	redis := "REDIS_URL=" + fakes.Redis(t).URL()
	first, second := serve(t, withKey, redis), serve(t, withKey, redis)
	for range 12 {
		first.post("/console/sign-in", "key", key).leadsTo(console.Root)
	}
	wrong := 0
	for ; wrong < 20 && first.post("/console/sign-in", "key", "wrong").status == http.StatusForbidden; wrong++ {
	}
	equal(t, wrong, 10)
	limited := second.post("/console/sign-in", "key", key).is(http.StatusTooManyRequests, "Try again in")
	equal(t, limited.header.Get("Set-Cookie"), "")
}

func TestSigningInNeverLeadsOutOfTheConsole(t *testing.T) {
	s := serve(t)
	for _, next := range []string{"https://other.example/console/", "//other.example", "/console/../metrics", `/console/../\other.example`, ""} {
		s.get("/console/sign-in?next=" + url.QueryEscape(next)).leadsTo(console.Root)
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := serve(t)
	s.with("Sec-Fetch-Site: cross-site").post("/console/new/contexts", "name", "planted", "text", "text").is(http.StatusForbidden)
	s.with("Host: other.example").get("/console/contexts").is(http.StatusForbidden)
	page := s.get("/console/contexts").is(http.StatusOK).lacks("planted")
	if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}
