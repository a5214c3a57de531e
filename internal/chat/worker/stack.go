package worker

// turnStack is about as deep as a turn's calls go.
const turnStack = 20 << 10

// growStack gives a new goroutine in one step the stack that a turn needs. Left to itself, Go would double
// it several times on the way down, and copy every frame each time. The index keeps the compiler from
// dropping the frame.
//
//go:noinline
func growStack(index int) byte {
	var frame [turnStack]byte
	return frame[index]
}
