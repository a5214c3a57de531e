package console

import (
	"errors"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/signin"
)

const cookieName = "parley_console"

// LinkPath is where a browser uses the token of a sign-in link.
func LinkPath(token string) string { return string(link(Root+"enter").With("token", token)) }

// identify finds whose visit this is. If the store cannot say, it is nobody's, so that
// the operator is still offered the sign-in with the key.
func identify(v *visit) {
	cookie, err := v.r.Cookie(cookieName)
	if err != nil {
		return
	}
	holder, err := v.SignIns.Who(v.ctx, cookie.Value)
	switch {
	case err == nil && holder.Visitor != nil:
		if err := v.admitPerson(*holder.Visitor); err != nil {
			v.refusePerson(err)
		}
	case err == nil:
		v.Operator.Actor = library.Actor{Author: holder.Who, Role: library.Operator}
		v.inside = true
	case !errors.Is(err, signin.ErrSignedOut) && v.ctx.Err() == nil:
		v.Logger.Error("a sign-in could not be checked", "error", err)
		v.unconfirmed = true
		v.problem = "Parley cannot read its store, so only the key can sign you in. Its log has the cause."
	}
}

func turnAway(v *visit) error {
	if v.barred != nil {
		_, _ = io.CopyN(io.Discard, v.r.Body, maxFormBytes)
		v.status = v.barred.status
		v.problem = v.barred.problem
		return showProblem(v)
	}
	if v.r.Method != http.MethodPost {
		return v.redirect(v.link("sign-in").With("next", v.r.URL.RequestURI()))
	}
	// A redirect would lose the form, and a browser shows no reply until it has sent it all.
	_, _ = io.CopyN(io.Discard, v.r.Body, maxFormBytes)
	v.status = http.StatusUnauthorized
	return render(v, "expired", "", "Signed out", struct{}{})
}

// returnTo is the page to return to, which is never outside the console.
func returnTo(v *visit) link {
	to := v.field("next")
	where, _, _ := strings.Cut(to, "?")
	if !strings.HasPrefix(path.Clean(where)+"/", Root) || !strings.HasPrefix(to, Root) || strings.Contains(to, `\`) {
		return Root
	}
	return link(to)
}

type signInPage struct {
	Next   link
	HasKey bool
}

func signInForm(v *visit) error {
	if v.inside {
		return v.redirect(returnTo(v))
	}
	return showSignIn(v)
}

func showSignIn(v *visit) error {
	return render(v, "sign-in", "", "Sign in", signInPage{Next: returnTo(v), HasKey: v.SignIns.Key.IsSet()})
}

func signInWithKey(v *visit) error {
	if err := v.SignIns.Key.Check(v.w, v.r, "console", strings.TrimSpace(v.r.PostForm.Get("key"))); err != nil {
		return err
	}
	return admit(v, v.SignIns.WithKey(v.ctx))
}

type enterPage struct {
	Token string
	// NeedsClick is set for a link from chat, which a scanner may open in a real browser.
	NeedsClick bool
}

// linkPage changes nothing, since previews and prefetches get it too. Its form uses the link.
func linkPage(v *visit) error {
	v.w.Header().Set("Referrer-Policy", "strict-origin") // or a proxy would log the token with each file of the page
	token := v.field("token")
	return render(v, "enter", "", "Sign in", enterPage{token, signin.IsPersonLink(token)})
}

func signInWithLink(v *visit) error {
	token, err := v.SignIns.WithLink(v.ctx, strings.TrimSpace(v.r.PostForm.Get("token")))
	if err != nil {
		return err
	}
	return admit(v, token)
}

// admit gives the browser a new sign-in. One that it had ends, or signing out would
// leave a copy of that one good.
func admit(v *visit, token string) error {
	_ = endSignIn(v) // it has ended here, and the store is tried again later
	setCookie(v, token, int(signin.Life.Seconds()))
	return v.redirect(returnTo(v))
}

func signOut(v *visit) error {
	setCookie(v, "", -1)
	if err := endSignIn(v); err != nil {
		v.report(err)
		v.problem = "You are signed out here. Other instances will know once Parley's store can be written again."
		return showSignIn(v)
	}
	return v.redirect(v.link("sign-in"))
}

// endSignIn also ends a sign-in that the store could not confirm.
func endSignIn(v *visit) error {
	cookie, err := v.r.Cookie(cookieName)
	if err != nil || !v.inside && !v.unconfirmed {
		return nil
	}
	v.inside = false
	return v.SignIns.End(v.ctx, cookie.Value)
}

func setCookie(v *visit, value string, maxAge int) {
	v.w.Header().Del("Set-Cookie") // the last word holds
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: Root, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy, only the browser knows whether it uses HTTPS.
		Secure: v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://"),
	})
}
