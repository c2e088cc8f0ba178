// Package queuecontract is one wire contract for the producers and consumers of a job queue.
//
// It runs the same Rust core as the npm package, as WebAssembly and without cgo, so a message that
// passes here passes there.
package queuecontract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// A Contract is what the producers and the consumers of one kind of message agree on.
// It is safe for use by many goroutines.
type Contract struct {
	file     []byte
	name     string
	warnings []string
}

// An Option changes how a file is loaded.
type Option func(*options)

type options struct{ allowsUnchecked uint64 }

// AllowUnchecked accepts a file whose rules are partly a library's code, such as zod's refine.
// Those rules are then skipped. Without it, such a file is refused.
func AllowUnchecked() Option {
	return func(chosen *options) { chosen.allowsUnchecked = 1 }
}

// Load compiles the content of a contract file, as `queue-contract export` writes one.
// The first call in a program also compiles the core, which takes some tenths of a second.
func Load(file []byte, with ...Option) (*Contract, error) {
	var chosen options
	for _, option := range with {
		option(&chosen)
	}
	contract := &Contract{file: bytes.Clone(file)}
	err := withInstance(func(core *instance) error {
		output, err := core.load(contract, chosen.allowsUnchecked)
		if err != nil {
			return err
		}
		var about struct {
			Name     string
			Warnings []string
		}
		err = json.Unmarshal(output, &about)
		contract.name, contract.warnings = about.Name, about.Warnings
		return err
	})
	if err != nil {
		return nil, err
	}
	return contract, nil
}

// Name returns the name that the contract's errors begin with.
func (c *Contract) Name() string { return c.name }

// Warnings returns what the schemas say that will not be enforced.
func (c *Contract) Warnings() []string { return slices.Clone(c.warnings) }

// EncodeForPublish checks a value against the contract, and returns its canonical JSON.
// The error is an [*InvalidMessage] if a consumer would refuse the message, or if JSON cannot
// carry the value.
func (c *Contract) EncodeForPublish(value any) ([]byte, error) {
	body, err := c.encode(value, false)
	if _, isRefused := err.(*InvalidMessage); isRefused {
		// Maps have no order, and a value must give the same error each time.
		return c.encode(value, true)
	}
	return body, err
}

func (c *Contract) encode(value any, sortsKeys bool) ([]byte, error) {
	flat := borrowBuffer()
	defer returnBuffer(flat)
	cause := flatten(flat, value, sortsKeys)
	body, err := c.call(publish, *flat, nil)
	return body, withCause(err, cause)
}

// DecodeForConsume checks a received body against the contract, and replaces what target points to
// with its value. The error is an [*InvalidMessage] if the body breaks the contract or does not
// fit the target, which is then left as it was. No retry will change either.
func (c *Contract) DecodeForConsume(body []byte, target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("queuecontract: the target must be a pointer that is not nil, not %T", target)
	}
	if len(body) > largeBytes {
		if _, err := c.call(admit, lengthOf(body), nil); err != nil {
			return err
		}
	}
	plan := planFor(pointer.Type().Elem())
	return c.decode(body, pointer.Elem(), plan, plan.reachesUnmarshalJSON)
}

func (c *Contract) decode(body []byte, target reflect.Value, p *plan, marksKeys bool) error {
	flat := borrowBuffer()
	defer returnBuffer(flat)
	function := consume
	if marksKeys {
		function = consumeMarkingKeys
	}
	var err error
	if *flat, err = c.call(function, body, *flat); err != nil {
		return err
	}
	value := reflect.New(target.Type()).Elem()
	switch misfit := (&reader{*flat}).into(value, p); {
	case misfit == nil:
		target.Set(value)
		return nil
	case misfit.missedField != "" && !marksKeys:
		// Only the marks tell whether the struct or the message is misspelled.
		return c.decode(body, target, p, true)
	default:
		return c.explain(misfit)
	}
}

func (c *Contract) explain(misfit *misfit) error {
	slices.Reverse(misfit.steps)
	input, _ := json.Marshal([]any{misfit.steps, misfit.target.String(), misfit.isLookalike, misfit.missedField})
	_, err := c.call(unfit, input, nil)
	return withCause(err, misfit.cause)
}

// call appends the output to buffer. No code of the user's runs while an instance is held.
func (c *Contract) call(function export, input, buffer []byte) ([]byte, error) {
	err := withInstance(func(core *instance) error {
		slot, err := core.slotOf(c)
		if err != nil {
			return err
		}
		output, err := core.call(function, input, slot)
		buffer = append(buffer, output...)
		return err
	})
	return buffer, err
}
