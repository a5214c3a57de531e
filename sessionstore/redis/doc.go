// Package redis keeps sessions, the queue and the prompt library in Redis 7.0 or
// later, or in Valkey, where any number of Parley instances can share them. The
// server may stand alone, be watched by Sentinels or be a Cluster.
//
// Redis must keep what it is given: turn on appendonly, and leave
// maxmemory-policy at noeviction.
//
// # Key layout
//
// Each key starts with the prefix, a colon and a hash tag, and no atomic step
// spans two tags. Inside a tag, the characters %, { and } of a name are
// percent-encoded. Times are microseconds on Redis's clock.
//
//	{store}:format            string  the version of this layout
//	{store}:sessions          zset    the index of sessions
//	{store}:tables            zset    the index of tables
//
//	{session:ID}:head         hash    version, head, birth
//	{session:ID}:threads      hash    thread name → its head
//	{session:ID}:log:THREAD   list    entries, oldest first
//	{session:ID}:blobs        hash    name → bytes
//
//	{table:NAME}:records      hash    name → "VERSION VALUE"
//	{table:NAME}:names        zset    the same names, for scans
//	{table:NAME}:birth        string  exists while the table has records
//
//	{pool:NAME}:slots         zset    holder → when its slot frees itself
//	{sheet:NAME}:counts       hash    counter → value
//	{sheet:NAME}:tally:ID     string  marks a tally as counted
//
//	{queue}:entries:SESSION   list    "TIME CALL LENGTH-OF-ID " + ID + payload
//	{queue}:state:SESSION     hash    lane, due, token, claimed, attempts, checkpoint, signal
//	{queue}:due:LANE          zset    session with entries → when it may be claimed
//	{queue}:sessions          set     the sessions with entries
//	{queue}:waiting           zset    entry ID → when it was enqueued
//	{queue}:id:ID             string  "CALL ADMISSION OUTCOME"
//	{queue}:note:ID           string  why a message was not enqueued
//	{queue}:follow:KEY        string  a follow's value
//	{queue}:follows:LANE      zset    follow key → when it was stored
//
//	{TAG}:receipt:CALL        string  a call's result, for one minute
//
// # Resent calls
//
// go-redis sends a call again when its reply is lost. So each write carries a
// random ID, CALL above, under which its script leaves the result. A repeat
// finds that result and changes nothing.
//
// # Indexes
//
// An index has another tag than what it lists, so the two cannot change at once.
// An entry is added before its session or table is created and removed after
// that is deleted. It holds the name, with each NUL written as 0x00 0x01, then
// two NULs and the birth: a random ID that is new each time the name is created.
// A slow delete therefore never removes the entry of a successor, and a crash can
// leave only an entry whose birth matches nothing, which listings pass over.
package redis
