// Package command is the chat commands. One table drives the slash commands of
// each platform, the text form that starts with "!", and the help.
//
// To add a command, give it a row in newTable, a handler in the file of its
// subject, and a row in docs/commands.md.
package command

import (
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/engine"
)

// Table returns every command, in the order of the help. They describe, and cannot be run.
func Table() []Spec { return newTable(&Runner{Engine: &engine.Engine{}}) }

// table is a list of commands.
type table []Spec

// newTable binds each command to the handler that runs it, and gives each handler what it uses.
func newTable(r *Runner) table {
	var (
		e        = r.Engine
		items    = shelves{library: e.Library}
		write    = writeCommands{shelves: items, teams: r.Teams}
		files    = fileCommands{engine: e, shelves: items, logger: r.Logger}
		picks    = pickCommands{engine: e}
		models   = modelCommands{engine: e, shelves: items, picks: picks}
		sessions = sessionCommands{engine: e, schedules: r.Schedules, logger: r.Logger}
		state    = stateCommands{engine: e}
		status   = statusCommands{engine: e, teams: r.Teams}
		turns    = turnCommands{engine: e}
		votes    = feedbackCommands{votes: e.Votes, logger: r.Logger}
		equip    = equipCommands{engine: e}
		console  = consoleCommands{library: e.Library, links: r.Console}
		timed    = scheduleCommands{book: r.Schedules, engine: r.Engine, logger: r.Logger}
		checks   = checkCommands{engine: e, logger: r.Logger}
	)
	var (
		name     = Arg{Name: "name", Summary: "Its name", suggest: items.itemNames}
		optional = Arg{Name: "name", Summary: "Its name", Optional: true, suggest: items.itemNames}
		menu     = Arg{Name: "name", Summary: "Its name", Menu: true, suggest: items.itemNames}
		fresh    = Arg{Name: "name", Summary: "Its name", allowsNew: true, suggest: items.itemNames}
		past     = Arg{Name: "name", Summary: "Its name", suggest: items.pastNames}
		question = Arg{Name: "text", Summary: "Your question", Text: true}
		body     = Arg{Name: "text", Summary: "Its text; leave this out to get a form", Text: true, Optional: true}
		input    = Arg{Name: "text", Summary: "Any KEY=VALUE pairs, then the text; with no text, the thread so far", Text: true, Optional: true, Syntax: "[KEY=VALUE…] [TEXT]"}
		model    = Arg{Name: "name", Summary: "The model's name", Menu: true, suggest: models.modelNames}
		language = Arg{Name: "code", Summary: "A language code such as fr or pt-BR, or auto"}
		file     = Arg{Name: "filename", Summary: "The file's name", Syntax: "FILE", suggest: items.fileNames}
		oldName  = Arg{Name: "old", Summary: "Its name now", suggest: items.itemNames}
		newName  = Arg{Name: "new", Summary: "Its new name", Filler: "to"}
		version  = Arg{Name: "version", Summary: "The version's number"}
		reach    = Arg{Name: "reach", Summary: "Type team to set it for every channel", Optional: true, Syntax: "[team]"}
		field    = Arg{Name: "key", Summary: "The field; a dot goes into an object, as in notes.deadline", suggest: state.stateFields}
		value    = Arg{Name: "value", Summary: "Its value; null removes it", Text: true}
		confirm  = Arg{Name: "confirm", Summary: "Type confirm to go ahead", Optional: true, Syntax: "[confirm]"}
		link     = Arg{Name: "link", Summary: "A link to the message", Syntax: "MESSAGE-LINK"}
		topic    = Arg{Name: "topic", Summary: "Type all for every command, or a word such as context", Optional: true, Syntax: "[all]"}
		who      = Arg{Name: "who", Summary: "A mention of a person, group or role", Filler: "to"}
		comment  = Arg{Name: "text", Summary: "A comment for admins and the context's editors", Text: true, Optional: true}
		toolList = Arg{Name: "tools", Summary: "Sets or single tools, or none", Text: true, Optional: true, Syntax: "[SET[.TOOL]…|none]"}
		audience = Arg{Name: "who", Summary: "People, roles and channels, or everyone", Text: true, Optional: true, Syntax: "[WHO…|everyone]"}
		check    = Arg{Name: "text", Summary: "A question, then must: PHRASE, must not: PHRASE or judge: SENTENCE", Text: true}
		expect   = Arg{Name: "text", Summary: "What makes an answer good", Text: true, Optional: true}
		voteID   = Arg{Name: "id", Summary: "The ID that context feedback shows"}
		month    = Arg{Name: "month", Summary: "A month, such as last or 2026-11", Optional: true}
		times    = Arg{Name: "when", Summary: "Such as weekdays 09:00 Europe/Berlin, or in 20 minutes; with no zone, UTC", cut: when.Cut}
		prompt   = Arg{Name: "text", Summary: "What to ask at those times", Text: true}
		timedID  = Arg{Name: "id", Summary: "The ID that schedule list shows", suggest: timed.idsHere}
		number   = Arg{Name: "number", Summary: "The check's number"}
	)
	return table{
		{Path: "help", Args: []Arg{topic}, Summary: "List the everyday commands, or all that work here", run: withSetup(e, help)},
		{Path: "ask", everyday: true, Args: []Arg{question}, Summary: "Ask a question here", run: ask},
		{Path: "stop", everyday: true, ChatOnly: true, needs: aThread, Summary: "End the answer that is being written", run: turns.stop},
		{Path: "retry", everyday: true, needs: aThread, Summary: "Replace the last answer if you asked for it, and undo its change to the state", run: turns.retry},
		{Path: "approve", ChatOnly: true, needs: aThread, Summary: "Let the tool call that is waiting here run", run: decide},
		{Path: "deny", ChatOnly: true, needs: aThread, Summary: "Refuse the tool call that is waiting here", run: decide},
		{Path: "feedback up", Args: []Arg{comment}, needs: aThread, Summary: "Mark the last answer as helpful", run: votes.vote},
		{Path: "feedback down", Args: []Arg{comment}, needs: aThread, Summary: "Mark the last answer as not helpful", run: votes.vote},
		{Path: "feedback share", irreversible: true, needs: aThread, Summary: "Send a private question and answer along with your feedback", run: votes.share},
		{Path: "mute", needs: aChannelThread, everyday: true, ChatOnly: true, Summary: "Answer in this thread only when mentioned", run: r.Mutes.mute},
		{Path: "unmute", needs: aChannelThread, ChatOnly: true, Summary: "Answer follow-ups in this thread again", run: r.Mutes.mute},
		{Path: "status", everyday: true, Summary: "Show the context, model and history that apply here, and why", run: status.status},
		{Path: "usage", Args: []Arg{month}, Summary: "Show the turns, tokens and money used, and any budget", run: withSetup(e, status.usage)},
		{Path: "forget-me", Args: []Arg{confirm}, ChatOnly: true, Summary: "Remove your messages and direct conversations from my store", run: sessions.forgetMe},
		{Path: "context list", Summary: "List the contexts", run: withSetup(e, listItems)},
		{Path: "context print", Args: []Arg{optional}, Summary: "Show a context, or the one that applies here", run: withSetup(e, printItem)},
		{Path: "context use", everyday: true, Args: []Arg{menu}, Summary: "Pick a context", run: items.withItem(picks.use)},
		{Path: "context clear", Summary: "Undo the pick of context", run: picks.clear},
		{Path: "pattern list", Summary: "List the patterns", run: withSetup(e, listItems)},
		{Path: "pattern print", Args: []Arg{name}, Summary: "Show a pattern", run: withSetup(e, printItem)},
		{Path: "pattern run", everyday: true, Args: []Arg{menu, input}, Summary: "Apply a pattern to a text, or to the thread so far", run: items.withItem(runPattern)},
		{Path: "session print", needs: aThread, Summary: "Show this conversation's history", run: sessions.printSession},
		{Path: "session export", ChatOnly: true, needs: aThread, Summary: "Get this conversation's history as a file", run: sessions.exportSession},
		{Path: "session reset", irreversible: true, everyday: true, needs: aSession, Summary: "Forget this conversation's history", run: sessions.resetSession},
		{Path: "state print", needs: aSession, Summary: "Show this session's state", run: state.printState},
		{Path: "state set", Args: []Arg{field, value}, needs: aSession, Summary: "Change one field of the state", run: state.setState},
		{Path: "state clear", irreversible: true, needs: aSession, Summary: "Empty the state", run: state.clearState},
		{Path: "model list", Summary: "List the models allowed here", run: withSetup(e, listModels)},
		{Path: "model use", Args: []Arg{model}, Summary: "Pick a model", run: withSetup(e, models.useModel)},
		{Path: "model clear", Summary: "Undo the pick of model", run: models.clearModel},
		{Path: "strategy list", Summary: "List the reasoning strategies", run: withSetup(e, listItems)},
		{Path: "strategy use", Args: []Arg{menu}, Summary: "Pick a strategy", run: items.withItem(picks.use)},
		{Path: "strategy clear", Summary: "Undo the pick of strategy", run: picks.clear},
		{Path: "tool list", Summary: "List the tools that apply here, and their servers' health", run: withSetup(e, equip.listTools)},
		{Path: "schedule list", ChatOnly: true, Summary: "List the prompts that run here at set times", run: timed.list},
		{Path: "language", Args: []Arg{language}, Summary: "Pick the language of the answers", run: picks.useLanguage},

		{Path: "context set", everyday: true, Args: []Arg{fresh, body}, Role: Editor, Form: true, Summary: "Write a context: inline, in a form or from an attached file", run: write.set},
		{Path: "context edit", Args: []Arg{name}, Role: Editor, Form: true, Summary: "Edit a context in a form", run: items.withItem(offerForm)},
		{Path: "context attach", Args: []Arg{name}, Role: Editor, attaches: true, Summary: "Give a context the files that come with this message", run: items.withItem(files.attach)},
		{Path: "context detach", Args: []Arg{name, file}, Role: Editor, Summary: "Take a file from a context", run: items.withItem(files.detach)},
		{Path: "context history", Args: []Arg{past}, Role: Editor, Summary: "List a context's versions", run: items.history},
		{Path: "context rollback", Args: []Arg{past, version}, Role: Editor, Summary: "Restore a version, or a deleted context, as a new version", run: items.rollback},
		{Path: "context feedback", Args: []Arg{name}, Role: Editor, Summary: "Show the votes on a context's answers, and the latest comments", run: votes.report},
		{Path: "context rename", Args: []Arg{oldName, newName}, Role: Admin, Summary: "Rename a context; picks, defaults and locks follow", run: items.withItem(items.rename)},
		{Path: "context delete", Args: []Arg{name}, Role: Admin, Summary: "Delete a context", run: items.withItem(items.delete)},
		{Path: "context default", Args: []Arg{name, reach}, Role: Admin, Summary: "Set the default context of this channel or the team; none removes it", run: items.setDefault},
		{Path: "context lock", needs: aChannel, Args: []Arg{name}, Role: Admin, Summary: "Make one context apply in this channel, whatever is picked", run: items.withItem(items.lock)},
		{Path: "context unlock", needs: aChannel, Summary: "Remove this channel's lock on the context", Role: Admin, run: items.unlock},
		{Path: "context grant", Args: []Arg{name, who}, Role: Admin, Summary: "Let a person or group edit a context", run: items.grant},
		{Path: "context revoke", Args: []Arg{name, who}, Role: Admin, Summary: "Undo a grant", run: items.revoke},
		{Path: "context tools", Args: []Arg{name, toolList}, Role: Admin, Summary: "Show or set a context's tools", run: items.withItem(equip.tools)},
		{Path: "context audience", Args: []Arg{name, audience}, Role: Admin, Summary: "Show or limit who can see and use a context", run: items.withItem(equip.audience)},
		{Path: "context check", Args: []Arg{name}, Role: Editor, Summary: "Run a context's checks", run: items.withItem(checks.start)},
		{Path: "check list", Args: []Arg{name}, Role: Editor, Summary: "List a context's checks", run: items.withItem(checks.list)},
		{Path: "check add", Args: []Arg{name, check}, Role: Editor, Summary: "Save a question, with what makes an answer good", run: items.withItem(checks.add)},
		{Path: "check from", Args: []Arg{name, voteID, expect}, Role: Editor, Summary: "Make a check of a vote down", run: items.withItem(checks.from)},
		{Path: "check remove", Args: []Arg{name, number}, Role: Editor, Summary: "Remove a check", run: items.withItem(checks.remove)},
		{Path: "pattern set", Args: []Arg{fresh, body}, Role: Admin, Form: true, Summary: "Write a pattern: inline, in a form or from an attached file", run: write.set},
		{Path: "pattern edit", Args: []Arg{name}, Role: Admin, Form: true, Summary: "Edit a pattern in a form", run: items.withItem(offerForm)},
		{Path: "pattern history", Args: []Arg{past}, Role: Admin, Summary: "List a pattern's versions", run: items.history},
		{Path: "pattern rollback", Args: []Arg{past, version}, Role: Admin, Summary: "Restore a version, or a deleted pattern, as a new version", run: items.rollback},
		{Path: "pattern delete", Args: []Arg{name}, Role: Admin, Summary: "Delete a pattern", run: items.withItem(items.delete)},
		{Path: "model lock", needs: aChannel, Args: []Arg{model}, Role: Admin, ChatOnly: true, Summary: "Send this channel's text to one model only, whatever is picked", run: models.lockModel},
		{Path: "model unlock", needs: aChannel, Role: Admin, ChatOnly: true, Summary: "Remove this channel's lock on the model", run: models.unlockModel},
		{Path: "schedule add", Args: []Arg{times, prompt}, Role: Admin, ChatOnly: true, repeatsLineOnRefusal: true, Summary: "Run a prompt here at set times, such as \"weekdays 09:00\"", run: timed.add},
		{Path: "schedule remove", Args: []Arg{timedID}, Role: Admin, ChatOnly: true, irreversible: true, Summary: "Remove a schedule", run: timed.remove},
		{Path: "schedule resume", Args: []Arg{timedID}, Role: Admin, ChatOnly: true, Summary: "Let a paused schedule run again", run: timed.resume},
		{Path: "console", ChatOnly: true, Summary: "Get a link to the web console, if you are an admin or were granted a context", run: console.link},
		{Path: "why", Args: []Arg{link}, Role: Admin, ChatOnly: true, Summary: "Say what became of a message", run: status.why},
	}
}
