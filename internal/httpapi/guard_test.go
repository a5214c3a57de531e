package httpapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/parley/parley/internal/httpapi"
	"github.com/parley/parley/internal/storage"
)

func TestAKeyIsDemandedOnEveryRoute(t *testing.T) {
	s := serve(t, onSQLite, "PARLEY_API_KEY=open-sesame")
	for _, route := range append(httpapi.Patterns(), "GET /unknown") {
		s.want(route, "", 401, `{"error":"Missing API Key"}`)
	}
	for _, header := range []string{"X-API-Key: open", "X-API-Key: open-sesame2", "Authorization: Bearer OPEN-SESAME"} {
		s.want("GET /sessions/names", "", 401, `{"error":"Wrong API Key"}`, header)
	}
	for _, header := range []string{"X-API-Key: open-sesame", "Authorization: Bearer open-sesame", "Authorization: bearer  open-sesame"} {
		s.want("GET /sessions/names", "", 200, "[]", header, "Host: parley.example", "X-Forwarded-For: 192.0.2.1")
	}
	s.want("POST /contexts/a", "", 403, "another site", "X-API-Key: open-sesame", "Sec-Fetch-Site: cross-site")
}

func TestWithoutAKeyOnlyThisMachineIsServed(t *testing.T) {
	s := serve(t, onSQLite)
	for _, host := range []string{"localhost", "LocalHost:8080", "127.0.0.1:1", "[::1]:8080"} {
		s.want("GET /sessions/names", "", 200, "[]", "Host: "+host)
	}
	for _, header := range []string{"Host: site.example", "Host: localhost.site.example", "Host: 127.0.0.1.site.example:80", "X-Forwarded-For: 192.0.2.1", "Forwarded: for=192.0.2.1"} {
		s.want("GET /sessions/names", "", 403, "PARLEY_API_KEY", header)
	}
	for _, header := range []string{"Origin: https://site.example", "Origin: null", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"} {
		s.want("POST /contexts/a", "text", 403, "another site", header)
	}
	s.read("/contexts/exists/a", "false")
	s.want("POST /contexts/a", "text", 200, "", "Origin: http://"+s.address)

	guard, reply := httpapi.NewGuard(""), httptest.NewRecorder()
	remote := httptest.NewRequest(http.MethodGet, "http://localhost/", nil) // made in memory, with a remote peer
	guard.Screen(http.NotFoundHandler()).ServeHTTP(reply, remote)
	same(t, 403, reply.Code)
	same(t, false, guard.Matches(""))
}

func TestABodyPastItsLimitIsRefused(t *testing.T) {
	s := serve(t, onSQLite)
	full := "{}" + strings.Repeat(" ", 8<<20-2)
	s.write("POST /chat", full)
	s.want("POST /chat", full+" ", 413, "8 MiB", "Expect: 100-continue")

	api := httpapi.New(httpapi.Config{Operator: s.Operator("rest")})
	for route, size := range map[string]int{"/contexts/a": 8 << 20, "/sessions/a": 64 << 20} {
		undeclared, reply := io.MultiReader(strings.NewReader(strings.Repeat(" ", size+1))), httptest.NewRecorder()
		api.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, route, undeclared))
		if reply.Code != 413 || !strings.Contains(reply.Body.String(), "The body is over") {
			t.Errorf("%s gave %d %s", route, reply.Code, reply.Body)
		}
	}
}

func TestAnInternalErrorIsOnlyInTheLog(t *testing.T) {
	s := serve(t, onSQLite)
	if err := s.Backend.Sessions().Commit(t.Context(), storage.Commit{ID: "damaged", Head: []byte(`{"format":"one"}`)}); err != nil {
		t.Fatal(err)
	}
	status, reply := s.do("GET /sessions/damaged", "")
	ref := regexp.MustCompile(`^\{"error":"Something went wrong in Parley. Its log has the cause \(ref (\w+)\)."\}$`).FindStringSubmatch(reply)
	if status != 500 || ref == nil || !regexp.MustCompile("ref="+ref[1]+".*decode session").MatchString(s.log.String()) {
		t.Errorf("got %d %s\n%s", status, reply, s.log)
	}
	s.chat(asks("damaged", "Hello")).fails("Something went wrong")
	s.write("DELETE /sessions/damaged", "")
	s.read("/sessions/exists/damaged", "false")
}
