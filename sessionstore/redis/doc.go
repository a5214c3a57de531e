// Package redis keeps sessions, the queue and the prompt library in Redis 7.0 or
// later, or in Valkey, where any number of Parley instances can share them. The
// server may stand alone, be watched by Sentinels or be a Cluster.
//
// Redis must keep what it is given: turn on appendonly, and leave
// maxmemory-policy at noeviction.
package redis
