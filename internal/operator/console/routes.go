package console

import "github.com/parley/parley/internal/library"

// route is one address of the console, with the rule that says who gets there.
type route struct {
	method, path string
	rule         rule
	act          action
}

// routes is all that the console serves, but for its static files.
func routes() []route {
	table := []route{
		{"GET", "sign-in", anyone, signInForm},
		{"POST", "sign-in", anyone, orShow(signInWithKey, showSignIn)},
		{"GET", "enter", anyone, linkPage},
		{"POST", "enter", anyone, orShow(signInWithLink, signInForm)},
		{"POST", "sign-out", anyone, signOut},

		{"GET", "", signedIn, notFound},
		{"GET", "{$}", signedIn, forGrantees(showGranted, showHome)},
		{"GET", "playground", signedIn, showPlayground},
		{"POST", "playground", signedIn, showPlayground},
		{"POST", "playground/turn", signedIn, playTurn},
		{"POST", "playground/decision", signedIn, decideCall},

		{"GET", "overview", admins, showOverview},
		{"GET", "audit", admins, showAudit},
		{"GET", "usage.csv", admins, usageFile},
		{"GET", "channels", admins, showChannels},
		{"POST", "channels", admins, orShow(bindChannel, showChannels)},
		{"POST", "channels/default", admins, orShow(setTeamDefault, showChannels)},
		{"GET", "schedules", admins, showSchedules},
		{"POST", "schedules/remove", admins, orShow(removeSchedule, showSchedules)},
		{"POST", "schedules/resume", admins, orShow(resumeSchedule, showSchedules)},
		{"GET", "new/schedules", admins, showScheduleForm},
		{"POST", "new/schedules", admins, orShow(addSchedule, showScheduleForm)},
		{"POST", "new/schedules/preview", admins, orShow(previewSchedule, showScheduleForm)},

		{"GET", "setup", operatorOnly, showSetup},
		{"GET", "sign-ins", operatorOnly, showSignIns},
		{"POST", "sign-ins/end", operatorOnly, orShow(endListedSignIn, showSignIns)},
		{"GET", "tools", operatorOnly, showTools},
		{"GET", "sessions", operatorOnly, showSessions},
		{"GET", "sessions/{id}", operatorOnly, showSession},
		{"GET", "sessions/{id}/export", operatorOnly, exportSession},
		{"POST", "sessions/{id}/delete", operatorOnly, orShow(deleteSession, showSession)},
	}
	for _, s := range sections {
		table = append(table, s.routes()...)
	}
	return table
}

func (s section) routes() []route {
	item := s.Path + "/{name}"
	editors := editorsOf(s)
	list := route{"GET", s.Path, admins, s.list}
	if s.Kind == library.Context {
		list = route{"GET", s.Path, signedIn, forGrantees(showGranted, s.list)}
	}
	table := []route{
		list,
		{"GET", "new/" + s.Path, admins, s.blank},
		{"POST", "new/" + s.Path, admins, s.save},
		{"GET", item, editors, s.edit},
		{"POST", item, editors, s.save},
		{"POST", item + "/rename", admins, orShow(s.rename, s.edit)},
		{"POST", item + "/share", operatorOnly, orShow(s.share, s.edit)},
		{"POST", item + "/delete", admins, orShow(s.delete, s.edit)},
		{"GET", item + "/versions", editors, s.versions},
		{"POST", item + "/rollback", editors, orShow(s.rollback, s.versions)},
	}
	if s.Kind != library.Context {
		return table
	}
	return append(table, []route{
		{"GET", item + "/feedback", editors, s.feedback},
		{"POST", item + "/attach", editors.withFiles(), orShow(s.attach, s.edit)},
		{"POST", item + "/detach", editors, orShow(s.detach, s.edit)},
		{"GET", item + "/file", editors, s.download},
		{"GET", item + "/checks", editors, s.checks},
		{"POST", item + "/checks", editors, orShow(s.addCheck, s.checks)},
		{"POST", item + "/checks/from", editors, orShow(s.checkFromComplaint, s.checks)},
		{"POST", item + "/checks/remove", editors, orShow(s.removeCheck, s.checks)},
		{"POST", item + "/checks/run", editors, runChecks},
		{"POST", item + "/tools", admins, orShow(s.setTools, s.edit)},
		{"POST", item + "/audience", admins, orShow(s.setAudience, s.edit)},
	}...)
}
