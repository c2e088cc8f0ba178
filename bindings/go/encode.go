package queuecontract

// Flattens a Go value for the core, which judges it.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// These only keep the walk finite. The core's own limits are far lower, and stop it first.
const (
	mostDepth     = 1000
	mostFlatBytes = 160 << 20
)

// errEnded means that the last operation says why the value breaks off.
var errEnded = errors.New("the value breaks off")

type flattener struct {
	out       []byte
	depth     int
	sortsKeys bool
	// The error of the marshaling method at which the value breaks off, if it does at one.
	cause error
}

// flatten leaves every refusal to the core. It only returns the error of a marshaling method.
func flatten(buffer *[]byte, value any, sortsKeys bool) (cause error) {
	f := flattener{out: *buffer, sortsKeys: sortsKeys}
	_ = f.any(value)
	*buffer = f.out
	return f.cause
}

// any needs no reflection for what decoding into an interface gives.
func (f *flattener) any(value any) error {
	switch value := value.(type) {
	case nil:
		return f.op(opNull)
	case string:
		return f.text(opString, value)
	case float64:
		return f.word(opFloat, math.Float64bits(value))
	case int:
		return f.word(opInteger, uint64(value))
	case bool:
		return f.boolean(value)
	}
	reflected := reflect.ValueOf(value)
	switch value := value.(type) {
	case []any:
		return f.container(opArray, identityOf(reflected), func() error {
			for _, item := range value {
				if err := f.any(item); err != nil {
					return err
				}
			}
			return nil
		})
	case map[string]any:
		if f.sortsKeys {
			break
		}
		return f.container(opObject, identityOf(reflected), func() error {
			for key, member := range value {
				if err := f.text(opKey, key); err != nil {
					return err
				}
				if err := f.any(member); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return f.value(reflected, planFor(reflected.Type()), 0)
}

// identity is the address by which the value was reached, if a pointer led to it.
func (f *flattener) value(v reflect.Value, p *plan, identity uint64) error {
	if p.written != byKind {
		return f.special(v, p.written)
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return f.text(opString, v.String())
	case v.CanInt():
		return f.word(opInteger, uint64(v.Int()))
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return f.word(opInteger, v.Uint())
	case v.CanUint():
		return f.text(opDigits, scalarText(v))
	case kind == reflect.Float64:
		return f.word(opFloat, math.Float64bits(v.Float()))
	case kind == reflect.Float32:
		// 0.1 is meant, and not the 0.10000000149011612 that widening it would give.
		meant, _ := strconv.ParseFloat(scalarText(v), 64)
		return f.word(opFloat, math.Float64bits(meant))
	case kind == reflect.Bool:
		return f.boolean(v.Bool())
	case kind == reflect.Struct:
		return f.container(opObject, identity, func() error { return f.fields(v, p) })
	case kind == reflect.Slice || kind == reflect.Array:
		return f.container(opArray, identityOf(v), func() error { return f.items(v, p.element) })
	case kind == reflect.Map:
		return f.members(v, p.element)
	case kind != reflect.Pointer && kind != reflect.Interface:
		return f.special(v, noForm)
	case v.IsNil():
		return f.op(opNull)
	case kind == reflect.Interface:
		return f.any(v.Interface())
	default:
		return f.nested(func() error { return f.value(v.Elem(), p.element, uint64(v.Pointer())) })
	}
}

// A slice can share its address with the slice around it, but then not its length too.
func identityOf(v reflect.Value) uint64 {
	if v.Kind() == reflect.Array {
		return 0
	}
	return uint64(v.Pointer()) ^ uint64(v.Len())<<48
}

func (f *flattener) items(v reflect.Value, p *plan) error {
	for at := range v.Len() {
		if err := f.value(v.Index(at), p, 0); err != nil {
			return err
		}
	}
	return nil
}

func (f *flattener) members(v reflect.Value, p *plan) error {
	type member struct {
		key   string
		value reflect.Value
	}
	all := make([]member, 0, v.Len())
	for key, value := range v.Seq2() {
		text, err := keyText(key)
		if err != nil {
			return f.failed(v, err)
		}
		all = append(all, member{text, value})
	}
	if f.sortsKeys {
		slices.SortFunc(all, func(a, b member) int { return strings.Compare(a.key, b.key) })
	}
	return f.container(opObject, identityOf(v), func() error {
		for _, one := range all {
			if err := f.text(opKey, one.key); err != nil {
				return err
			}
			if err := f.value(one.value, p, 0); err != nil {
				return err
			}
		}
		return nil
	})
}

func keyText(key reflect.Value) (string, error) {
	if key.Kind() == reflect.String {
		return key.String(), nil
	}
	if marshaler, hasText := pointerTo(key).(encoding.TextMarshaler); hasText {
		text, err := marshaler.MarshalText()
		return string(text), err
	}
	return scalarText(key), nil
}

func (f *flattener) fields(v reflect.Value, p *plan) error {
	for _, one := range p.fields {
		value, behindNil := v.FieldByIndexErr(one.index)
		if behindNil != nil || one.omitEmpty && isEmpty(value) || one.omitZero && isZero(value) {
			continue
		}
		err := f.text(opKey, one.name)
		if err == nil && one.isWrittenInQuotes && reflect.Indirect(value).IsValid() {
			err = f.inQuotes(reflect.Indirect(value))
		} else if err == nil {
			err = f.value(value, one.plan, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inQuotes writes a scalar's JSON inside a string, as the option "string" asks.
func (f *flattener) inQuotes(v reflect.Value) error {
	switch {
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		// The core refuses it by name.
		return f.word(opFloat, math.Float64bits(v.Float()))
	case v.Kind() == reflect.String && !utf8.ValidString(v.String()):
		return f.end(opInvalidUTF8)
	case v.CanFloat() || v.Kind() == reflect.String:
		text, err := json.Marshal(v.Interface())
		if err != nil {
			return f.failed(v, err)
		}
		return f.text(opString, string(text))
	}
	return f.text(opString, scalarText(v))
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}

type zeroTeller interface{ IsZero() bool }

// isZero lets a type's own IsZero decide, wherever it can be called.
func isZero(v reflect.Value) bool {
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		if v.IsNil() || !v.CanInterface() || !v.Type().Implements(reflect.TypeFor[zeroTeller]()) {
			return v.IsNil()
		}
		return v.Elem().Kind() == reflect.Pointer && v.Elem().IsNil() || v.Interface().(zeroTeller).IsZero()
	}
	if v.CanInterface() && has[zeroTeller](v.Type()) {
		return pointerTo(v).(zeroTeller).IsZero()
	}
	return v.IsZero()
}

// scalarText is for a number or a bool.
func scalarText(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	}
	return strconv.FormatBool(v.Bool())
}

// pointerTo has all of the value's methods, also those that encoding/json skips for a copy.
func pointerTo(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.Interface()
}

func (f *flattener) special(v reflect.Value, written form) error {
	// Reflection cannot call the methods of an embedded struct whose type is not exported.
	if !v.CanInterface() {
		written = noForm
	}
	switch written {
	case asTime:
		moment := pointerTo(v).(*time.Time)
		_ = f.text(opDate, "")
		f.out = binary.LittleEndian.AppendUint64(f.out, uint64(moment.Unix()))
		f.out = binary.LittleEndian.AppendUint64(f.out, uint64(moment.Nanosecond()))
		return nil
	case asBigInt:
		return f.text(opDigits, pointerTo(v).(*big.Int).String())
	case asNumber, asJSON:
		// Marshal makes sure that it is one value, which cannot add fields beside its own.
		text, err := json.Marshal(pointerTo(v))
		if err != nil {
			return f.failed(v, err)
		}
		if written == asNumber && !bytes.ContainsAny(text, ".eE") && string(text) != "-0" {
			return f.text(opDigits, string(text))
		}
		return f.text(opRawJSON, string(text))
	case asText:
		text, err := pointerTo(v).(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return f.failed(v, err)
		}
		return f.text(opString, string(text))
	}
	_ = f.text(opUnsupported, v.Type().String())
	return errEnded
}

func (f *flattener) failed(v reflect.Value, cause error) error {
	f.cause = cause
	_ = f.text(opUnmarshalable, v.Type().String())
	return errEnded
}

func (f *flattener) container(op byte, identity uint64, content func() error) error {
	if err := f.word(op, identity); err != nil {
		return err
	}
	if err := f.nested(content); err != nil {
		return err
	}
	return f.op(opClose)
}

func (f *flattener) nested(content func() error) error {
	if f.depth == mostDepth {
		return f.end(opCycle)
	}
	f.depth++
	err := content()
	f.depth--
	return err
}

func (f *flattener) boolean(value bool) error {
	if value {
		return f.op(opTrue)
	}
	return f.op(opFalse)
}

func (f *flattener) op(op byte) error {
	f.out = append(f.out, op)
	return nil
}

func (f *flattener) end(op byte) error {
	f.out = append(f.out, op)
	return errEnded
}

func (f *flattener) word(op byte, word uint64) error {
	if len(f.out) > mostFlatBytes {
		return f.giveUp(1)
	}
	f.out = binary.LittleEndian.AppendUint64(append(f.out, op), word)
	return nil
}

func (f *flattener) text(op byte, text string) error {
	if len(f.out)+len(text) > mostFlatBytes {
		return f.giveUp(len(text))
	}
	if !utf8.ValidString(text) {
		return f.end(opInvalidUTF8)
	}
	f.out = append(binary.LittleEndian.AppendUint64(append(f.out, op), uint64(len(text))), text...)
	return nil
}

func (f *flattener) giveUp(unwritten int) error {
	f.out = binary.LittleEndian.AppendUint64(append(f.out, opTooLong), uint64(unwritten))
	return errEnded
}
