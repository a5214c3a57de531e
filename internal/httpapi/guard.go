package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Guard decides who may use the operator's listener.
type Guard struct {
	keyed bool
	// Digests have one length, so comparing them tells nothing of the key's.
	digest  [sha256.Size]byte
	origins *http.CrossOriginProtection
}

// NewGuard returns a guard that demands key, or else a caller on this machine.
func NewGuard(key string) *Guard {
	return &Guard{keyed: key != "", digest: sha256.Sum256([]byte(key)), origins: http.NewCrossOriginProtection()}
}

// Matches reports, in constant time, whether there is a key and this is it.
func (g *Guard) Matches(key string) bool {
	digest := sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(digest[:], g.digest[:]) == 1 && g.keyed
}

// Protect is Screen, and demands any key in X-API-Key or as a Bearer token.
func (g *Guard) Protect(next http.Handler) http.Handler {
	return g.Screen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, token := r.Header.Get("X-API-Key"), bearer(r)
		if !g.keyed || g.Matches(header) || g.Matches(token) {
			next.ServeHTTP(w, r)
			return
		}
		message := "Wrong API Key"
		if header == "" && token == "" {
			message = "Missing API Key"
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeError(w, http.StatusUnauthorized, message)
	}))
}

// Screen refuses cross-site writes and, without a key, every caller who may not be
// on this machine. It demands no key: it is for a handler with its own sign-in.
func (g *Guard) Screen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if objection := g.objection(r); objection != "" {
			writeError(w, http.StatusForbidden, objection)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *Guard) objection(r *http.Request) string {
	switch {
	case g.origins.Check(r) != nil:
		return "A page of another site cannot write here."
	case g.keyed:
		return ""
	case !isLoopback(r.RemoteAddr), r.Header.Get("Forwarded") != "", r.Header.Get("X-Forwarded-For") != "":
		return "Without a key, Parley serves only its own machine, and no proxy. Set PARLEY_API_KEY."
	case !isLoopback(r.Host):
		// Any site can point its own name at 127.0.0.1.
		return "Without a key, the host must be localhost or a loopback address. Use one, or set PARLEY_API_KEY."
	}
	return ""
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// isLoopback takes a host, with or without a port.
func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
