package queuecontract

// InvalidMessage is the error for a message that breaks its contract. It quotes no value from the
// message, so it is safe to log.
type InvalidMessage struct {
	// Code is such as "SCHEMA_VIOLATION" or "MESSAGE_TOO_LARGE".
	Code    string  `json:"code"`
	Message string  `json:"message"`
	Issues  []Issue `json:"issues"`
	// Hint is the usual cause and its cure, or else empty.
	Hint string `json:"hint,omitempty"`
	// Offset is where a text stops being acceptable JSON, in bytes.
	Offset int `json:"offset,omitempty"`
	// Bytes, Limit and LargestFields explain a message that is too large.
	Bytes         int64       `json:"bytes,omitempty"`
	Limit         int         `json:"limit,omitempty"`
	LargestFields []FieldSize `json:"largestFields,omitempty"`

	// A function, so that no verb of fmt prints it.
	cause func() error
}

// An Issue is one thing that is wrong with a message.
type Issue struct {
	// Path is a JSON Pointer to the field itself, also if it is missing.
	Path string `json:"path"`
	// Keyword is the schema keyword or the wire rule that failed.
	Keyword string `json:"keyword"`
	Message string `json:"message"`
}

// FieldSize says how many bytes of a message one field takes.
type FieldSize struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// withCause hides cause in err, if that is an *InvalidMessage.
func withCause(err, cause error) error {
	if invalid, isRefusal := err.(*InvalidMessage); isRefusal && cause != nil {
		invalid.cause = func() error { return cause }
	}
	return err
}

func (e *InvalidMessage) Error() string { return e.Message }

// RevealCause returns the error of a type's own marshaling or unmarshaling method, if that has
// refused the message. It may quote the message.
func (e *InvalidMessage) RevealCause() error {
	if e.cause == nil {
		return nil
	}
	return e.cause()
}
