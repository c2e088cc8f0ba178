package queuecontract

// Builds a Go value from a message that the core has accepted.
//
// encoding/json cannot do this: it would fill a field from a key that differs in case, which the
// schema has not checked, and it would read null as zero.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"strings"
	"time"
)

type reader struct{ rest []byte }

// A misfit is a value that its target cannot hold. Its steps lead from the inside out.
type misfit struct {
	target reflect.Type
	steps  []any
	cause  error
	// Whether the fault is the last step itself, a key that looks like a declared field.
	isLookalike bool
	// The field of the target that stays empty, if the last step differs from its name only in case.
	missedField string
}

func (m *misfit) within(step any) *misfit {
	m.steps = append(m.steps, step)
	return m
}

func (r *reader) op() byte {
	op := r.rest[0]
	r.rest = r.rest[1:]
	return op
}

func (r *reader) word() uint64 {
	word := binary.LittleEndian.Uint64(r.rest)
	r.rest = r.rest[8:]
	return word
}

func (r *reader) text() []byte {
	length := r.word()
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}

// any reads what encoding/json would, but for dates and big integers, unless those stay strings.
func (r *reader) any(keepsStrings bool) any {
	switch op := r.op(); op {
	case opFalse, opTrue:
		return op == opTrue
	case opInteger:
		return float64(int64(r.word()))
	case opFloat:
		return math.Float64frombits(r.word())
	case opString:
		return string(r.text())
	case opDate:
		text, moment := r.text(), time.Unix(int64(r.word()), int64(r.word())).UTC()
		if keepsStrings {
			return string(text)
		}
		return moment
	case opDigits, opBareDigits:
		digits := string(r.text())
		if keepsStrings && op == opDigits {
			return digits
		}
		number, _ := new(big.Int).SetString(digits, 10)
		return number
	case opArray:
		items := make([]any, r.word())
		for at := range items {
			items[at] = r.any(keepsStrings)
		}
		r.op()
		return items
	case opObject:
		members := make(map[string]any, r.word())
		for r.op() != opClose {
			key := string(r.text())
			members[key] = r.any(keepsStrings)
		}
		return members
	}
	return nil
}

// into fills v, which is zero.
func (r *reader) into(v reflect.Value, p *plan) *misfit {
	op, kind := r.rest[0], v.Kind()
	fits := false
	switch {
	case kind == reflect.Pointer && op != opNull:
		if !v.CanSet() {
			break
		}
		v.Set(reflect.New(v.Type().Elem()))
		return r.into(v.Elem(), p.element)
	case p.read == asJSON, p.read != byKind && op != opNull:
		return r.special(v, p.read)
	case op == opNull:
		r.op()
		fits = kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map
	case kind == reflect.Interface:
		if fits = v.NumMethod() == 0; fits {
			v.Set(reflect.ValueOf(r.any(false)))
		}
	case op == opArray && (kind == reflect.Slice || kind == reflect.Array):
		return r.items(v, p.element)
	case op == opObject && kind == reflect.Struct:
		return r.fields(v, p)
	case op == opObject && v.Type() == reflect.TypeFor[map[string]any]():
		v.Set(reflect.ValueOf(r.any(false)))
		return nil
	case op == opObject && kind == reflect.Map:
		return r.members(v, p.element)
	default:
		fits = r.scalar(v)
	}
	return unless(fits, v)
}

func unless(fits bool, v reflect.Value) *misfit {
	if fits {
		return nil
	}
	return &misfit{target: v.Type()}
}

func (r *reader) items(v reflect.Value, p *plan) *misfit {
	r.op()
	count := int(r.word())
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), count, count))
	} else if v.Len() != count {
		return unless(false, v)
	}
	for at := range count {
		if misfit := r.into(v.Index(at), p); misfit != nil {
			return misfit.within(at)
		}
	}
	r.op()
	return nil
}

func (r *reader) members(v reflect.Value, p *plan) *misfit {
	r.op()
	v.Set(reflect.MakeMapWithSize(v.Type(), int(r.word())))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for count := 1; r.op() != opClose; count++ {
		text := string(r.text())
		key.SetZero()
		value.SetZero()
		misfit := parseKey(text, key)
		if misfit == nil {
			misfit = r.into(value, p)
		}
		if misfit == nil {
			v.SetMapIndex(key, value)
			// "1" and "01" are one integer.
			misfit = unless(v.Len() == count, key)
		}
		if misfit != nil {
			return misfit.within(text)
		}
	}
	return nil
}

func parseKey(text string, key reflect.Value) *misfit {
	if own, canParse := key.Addr().Interface().(encoding.TextUnmarshaler); canParse {
		return failing(own.UnmarshalText([]byte(text)), key)
	}
	if key.Kind() == reflect.String {
		key.SetString(text)
		return nil
	}
	return unless(parseInteger(text, key), key)
}

func (r *reader) fields(v reflect.Value, p *plan) *misfit {
	r.op()
	r.word()
	start, mayMiss := *r, false
	for r.op() != opClose {
		key := r.text()
		if one := p.byName[string(key)]; one == nil {
			mayMiss = mayMiss || p.fieldInAnyCase(string(key)) != nil
			r.any(true)
		} else if misfit := r.field(v, one); misfit != nil {
			return misfit.within(one.name)
		}
	}
	if mayMiss {
		return start.findMissedField(v.Type(), p)
	}
	return nil
}

// findMissedField reads an object's members, and finds a key that encoding/json would have read into
// a field that has stayed empty. The usual cause is a struct without tags. A key that the core has
// marked does not count, since there the message is misspelled and not the struct.
func (r *reader) findMissedField(target reflect.Type, p *plan) *misfit {
	var unread []string
	filled := map[*field]bool{}
	for op := r.op(); op != opClose; op = r.op() {
		key := string(r.text())
		if one := p.byName[key]; one != nil {
			filled[one] = true
		} else if op != opLookalikeKey {
			unread = append(unread, key)
		}
		r.any(true)
	}
	for _, key := range unread {
		if one := p.fieldInAnyCase(key); one != nil && !filled[one] {
			return &misfit{target: target, steps: []any{key}, missedField: one.name}
		}
	}
	return nil
}

func (r *reader) field(v reflect.Value, one *field) *misfit {
	for _, at := range one.index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return unless(false, v)
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(at)
	}
	if one.isAmbiguous {
		return unless(false, v)
	}
	if op := r.rest[0]; one.isReadInQuotes && (op == opString || op == opDigits || op == opDate) {
		return fromQuotes(r.any(true).(string), v, one.plan)
	}
	return r.into(v, one.plan)
}

// fromQuotes reads a scalar's JSON from inside a string, as the option "string" asks.
func fromQuotes(text string, v reflect.Value, p *plan) *misfit {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v, p = v.Elem(), p.element
	}
	if p.read == byKind && (v.CanInt() || v.CanUint()) {
		return unless(!strings.HasPrefix(text, "+") && parseInteger(text, v), v)
	}
	// Unmarshal would skip the space, and read null as zero.
	if text == "null" || text != strings.TrimSpace(text) {
		return unless(false, v)
	}
	if p.read == asText {
		return failing(v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)), v)
	}
	if misfit := failing(json.Unmarshal([]byte(text), v.Addr().Interface()), v); misfit != nil {
		return misfit
	}
	return unless(p.read != byKind || !v.CanFloat() || parseFloat(text, v), v)
}

func (r *reader) special(v reflect.Value, read form) *misfit {
	// Reflection cannot call the methods of an embedded struct whose type is not exported.
	if !v.CanInterface() {
		return unless(false, v)
	}
	op, target := r.rest[0], v.Addr().Interface()
	isText := op == opString || op == opDate || op == opDigits
	switch {
	case read == asTime && op == opDate:
		*target.(*time.Time) = r.any(false).(time.Time)
		return nil
	case read == asBigInt && op == opInteger:
		r.op()
		target.(*big.Int).SetInt64(int64(r.word()))
		return nil
	case read == asBigInt && (op == opDigits || op == opBareDigits):
		target.(*big.Int).Set(r.any(false).(*big.Int))
		return nil
	case (read == asTime || read == asText) && isText:
		text := r.any(true).(string)
		return failing(target.(encoding.TextUnmarshaler).UnmarshalText([]byte(text)), v)
	case read == asJSON, read == asNumber:
		if ahead := *r; read == asJSON && v.Type() != rawMessage {
			if misfit := ahead.findLookalike(v.Type()); misfit != nil {
				return misfit
			}
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(r.any(true))
		return failing(json.Unmarshal(text.Bytes(), target), v)
	}
	return unless(false, v)
}

// findLookalike reads past a value, up to the first key that the core has marked. An UnmarshalJSON
// usually calls encoding/json, which would read that key as the field that it looks like.
func (r *reader) findLookalike(target reflect.Type) *misfit {
	switch op := r.op(); op {
	case opInteger, opFloat:
		r.word()
	case opString, opDigits, opBareDigits:
		r.text()
	case opDate:
		r.text()
		r.word()
		r.word()
	case opArray:
		for at := range int(r.word()) {
			if misfit := r.findLookalike(target); misfit != nil {
				return misfit.within(at)
			}
		}
		r.op()
	case opObject:
		r.word()
		for op := r.op(); op != opClose; op = r.op() {
			key := r.text()
			if op == opLookalikeKey {
				return &misfit{target: target, steps: []any{string(key)}, isLookalike: true}
			}
			if misfit := r.findLookalike(target); misfit != nil {
				return misfit.within(string(key))
			}
		}
	}
	return nil
}

func failing(cause error, v reflect.Value) *misfit {
	if cause == nil {
		return nil
	}
	return &misfit{target: v.Type(), cause: cause}
}
