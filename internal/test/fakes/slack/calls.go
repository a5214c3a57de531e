package slack

// AllCalls counts the calls to every method so far.
func (s *Server) AllCalls() (calls int) {
	for name := range slackMethods(Home()) {
		calls += s.Calls(name)
	}
	return calls
}
