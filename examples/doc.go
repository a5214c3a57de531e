// Package examples holds small programs that use Parley as a library, one in each
// folder. Each reads OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL.
package examples
