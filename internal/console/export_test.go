package console

// Pass lets a test make a cookie that has expired.
var Pass = pass
