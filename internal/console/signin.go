package console

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"math"
	"net"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/storage"
)

const (
	cookieName = "parley_console"
	signInLife = 12 * time.Hour
	// One address may give maxWrongKeys wrong keys within wrongKeyMemory.
	maxWrongKeys   = 10
	wrongKeyMemory = 5 * time.Minute
)

// pass is the cookie's value: when it expires, signed with the key. So any instance
// can check it, and a new key voids it.
func pass(key string, expires int64) string {
	stamp := strconv.FormatInt(expires, 10)
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("parley console until " + stamp))
	return stamp + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (v *visit) admitted() bool {
	for _, cookie := range v.r.CookiesNamed(cookieName) {
		stamp, _, _ := strings.Cut(cookie.Value, ".")
		expires, _ := strconv.ParseInt(stamp, 10, 64)
		if time.Now().Unix() < expires && hmac.Equal([]byte(cookie.Value), []byte(pass(v.Key, expires))) {
			return true
		}
	}
	return v.Key == ""
}

// signedIn runs act for an operator, in the team that the request names.
func signedIn(act action) action {
	return func(v *visit) (err error) {
		switch {
		case v.admitted():
			if v.Team, err = v.Teams.Find(v.field("team")); err != nil {
				return err
			}
			return act(v)
		case v.r.Method == http.MethodPost: // a redirect would lose the form
			v.status = http.StatusUnauthorized
			return render(v, "expired", "", "Signed out", struct{}{})
		}
		return v.redirect(v.link("sign-in").With("next", v.r.URL.RequestURI()))
	}
}

// next is the page to return to, which is never outside the console.
func (v *visit) next() link {
	to := v.field("next")
	where, _, _ := strings.Cut(to, "?")
	if !strings.HasPrefix(path.Clean(where)+"/", Root) || !strings.HasPrefix(to, Root) || strings.Contains(to, `\`) {
		return Root
	}
	return link(to)
}

func (v *visit) signInForm() error {
	if v.admitted() {
		return v.redirect(v.next())
	}
	return render(v, "sign-in", "", "Sign in", v.next())
}

func (v *visit) signIn() error {
	if v.Key == "" {
		return v.redirect(v.next())
	}
	if err := v.checkKey(strings.TrimSpace(v.r.PostForm.Get("key"))); err != nil {
		v.report(err)
		return render(v, "sign-in", "", "Sign in", v.next())
	}
	v.setCookie(pass(v.Key, time.Now().Add(signInLife).Unix()), int(signInLife.Seconds()))
	return v.redirect(v.next())
}

// checkKey takes a slot before it compares, so that tries made at once count too.
// The right key gives its slot back.
func (v *visit) checkKey(given string) error {
	address, _, _ := net.SplitHostPort(v.r.RemoteAddr)
	slot := storage.Slot{Pool: "sign-in/" + address, Holder: rand.Text(), Limit: maxWrongKeys, TTL: wrongKeyMemory}
	granted, wait, err := v.Meters.Reserve(v.ctx, slot)
	if err != nil {
		return err
	}
	if !granted {
		seconds := int(math.Ceil(wait.Seconds()))
		v.w.Header().Set("Retry-After", strconv.Itoa(seconds))
		return refusal.New(refusal.Limited, "Too many wrong keys came from this address. Try again in %d seconds.", seconds)
	}
	if !hmac.Equal([]byte(pass(given, 0)), []byte(pass(v.Key, 0))) {
		v.Logger.Warn("wrong key at the console", "from", address)
		return refusal.New(refusal.Forbidden, "That is not the key.")
	}
	slot.TTL = time.Millisecond
	_, _, err = v.Meters.Reserve(v.ctx, slot)
	return err
}

func (v *visit) signOut() error {
	v.setCookie("", -1)
	return v.redirect(v.link("sign-in"))
}

func (v *visit) setCookie(value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: Root, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy, only the browser knows whether it uses HTTPS.
		Secure: v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://"),
	})
}
