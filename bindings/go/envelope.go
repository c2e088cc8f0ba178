package queuecontract

import (
	"bytes"
	"encoding/json"
)

// A Layer is one wrapping around a message: a [Preset], or [Pointers] to its parts.
type Layer interface{ isLayer() }

// A Preset is a well-known envelope, or an encoding of the bytes.
type Preset string

// The layers that need no pointers.
const (
	SNS         Preset = "sns"
	EventBridge Preset = "eventbridge"
	CloudEvents Preset = "cloudevents"
	NestJS      Preset = "nestjs"
	PubSub      Preset = "pubsub"
	Celery      Preset = "celery"
	Base64      Preset = "base64"
	Gzip        Preset = "gzip"
)

// Pointers say where an envelope of your own has its parts, as JSON Pointers such as "/data".
type Pointers struct {
	Payload string `json:"payload"`
	Type    string `json:"type,omitempty"`
	ID      string `json:"id,omitempty"`
}

func (Preset) isLayer()   {}
func (Pointers) isLayer() {}

// Unwrapped is a message that is not yet checked. Its Type and ID are those of the innermost
// envelope that has them, or else empty.
type Unwrapped struct {
	Body []byte
	Type string
	ID   string
}

// UnwrapEnvelope takes a message out of its layers, which begin with the outermost.
// The error is an [*InvalidMessage] if one of them is broken, or larger than 16 MiB.
func UnwrapEnvelope(body []byte, layers ...Layer) (Unwrapped, error) {
	if len(body) > largeBytes {
		if _, err := callCore(admitEnvelope, lengthOf(body), 0); err != nil {
			return Unwrapped{}, err
		}
	}
	description, _ := json.Marshal(append([]Layer{}, layers...))
	output, err := callCore(openEnvelope, append(description, body...), uint64(len(description)))
	if err != nil {
		return Unwrapped{}, err
	}
	labels, inner, _ := bytes.Cut(output, []byte("\n"))
	opened := Unwrapped{Body: inner}
	err = json.Unmarshal(labels, &opened)
	return opened, err
}
