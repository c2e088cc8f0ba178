package queuecontract

import "sync"

// A value crosses to and from the core as a run of operations, each a byte and its operands.
// A word has eight bytes, the lowest first. A text is a word of length, and then its bytes.
// core/src/flat.rs is the other side.
const (
	opNull = iota
	opFalse
	opTrue
	opInteger // A word.
	opFloat   // A word.
	opString  // A text.
	opDate    // A text, which is empty on the way in, and words of seconds and nanoseconds.
	opDigits  // A text.
	opArray   // A word: its address on the way in, and its length on the way out.
	opObject  // The same.
	opClose
	opKey // A text.
	// These only go in. All but the first end the value.
	opRawJSON // A text.
	opInvalidUTF8
	opUnsupported // A text, which names the type.
	opCycle
	opTooLong       // A word, of the bytes that were about to be written.
	opUnmarshalable // A text, which names the type whose marshaling has failed.
	// These only come out.
	opBareDigits   // A text, of a big integer that was a number and not a string.
	opLookalikeKey // A text, of an undeclared key that differs only in case from a declared one.
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrowBuffer() *[]byte { return buffers.Get().(*[]byte) }

func returnBuffer(buffer *[]byte) {
	if cap(*buffer) <= 4*largeBytes {
		*buffer = (*buffer)[:0]
		buffers.Put(buffer)
	}
}
