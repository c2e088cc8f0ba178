package queuecontract

// What a Go type means on the wire, worked out once. Struct tags are those of encoding/json.

import (
	"cmp"
	"encoding"
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A form is how a type is written or read, if its kind does not say.
type form int

const (
	byKind form = iota
	asTime
	asBigInt
	asNumber
	asJSON
	asText
	// Bytes, a map whose keys have no text, and a struct with nothing but private fields.
	noForm
)

type plan struct {
	written, read form
	// Of a pointer's target, a list's items or a map's values.
	element *plan
	fields  []*field
	byName  map[string]*field
	// Whether decoding may call an UnmarshalJSON. Only a plan that planFor returns has this set.
	reachesUnmarshalJSON bool
}

// fieldInAnyCase returns the field that encoding/json would read a key into.
func (p *plan) fieldInAnyCase(key string) *field {
	for _, one := range p.fields {
		if strings.EqualFold(one.name, key) {
			return one
		}
	}
	return nil
}

type field struct {
	name                          string
	index                         []int
	plan                          *plan
	isTagged, omitEmpty, omitZero bool
	// What the option "string" does, in each direction.
	isWrittenInQuotes, isReadInQuotes bool
	// Whether another field has the same name, and neither hides the other.
	isAmbiguous bool
}

var (
	plans      sync.Map
	planning   sync.Mutex
	rawMessage = reflect.TypeFor[json.RawMessage]()
)

func planFor(t reflect.Type) *plan {
	if known, isKnown := plans.Load(t); isKnown {
		return known.(*plan)
	}
	planning.Lock()
	defer planning.Unlock()
	begun := planner{}
	made := begun.plan(t)
	for reached, its := range begun {
		made.reachesUnmarshalJSON = made.reachesUnmarshalJSON || its.read == asJSON && reached != rawMessage
	}
	plans.Store(t, made)
	return made
}

// A planner knows the plans that it has begun, which ends its walk of a recursive type.
type planner map[reflect.Type]*plan

func (begun planner) plan(t reflect.Type) *plan {
	if known := begun[t]; known != nil {
		return known
	}
	made := &plan{
		written: formOf[json.Marshaler, encoding.TextMarshaler](t),
		read:    formOf[json.Unmarshaler, encoding.TextUnmarshaler](t),
	}
	begun[t] = made
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		made.element = begun.plan(t.Elem())
	case reflect.Struct:
		made.fields = visible(begun.fields(t, nil, []reflect.Type{t}))
		made.byName = map[string]*field{}
		for _, one := range made.fields {
			one.isAmbiguous = made.byName[one.name] != nil
			made.byName[one.name] = one
		}
	}
	return made
}

func has[Methods any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Methods]())
}

func formOf[JSON, Text any](t reflect.Type) form {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return asTime
	case t == reflect.TypeFor[big.Int]():
		return asBigInt
	case t == reflect.TypeFor[json.Number]():
		return asNumber
	case has[JSON](t):
		return asJSON
	case has[Text](t):
		return asText
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte](),
		kind == reflect.Map && !isPlainKey(t.Key()) && !has[Text](t.Key()),
		kind == reflect.Struct && isOpaque(t):
		return noForm
	}
	return byKind
}

func isPlainKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint()
}

func isOpaque(t reflect.Type) bool {
	return t.NumField() > 0 && !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// fields includes those of embedded structs. within are the structs on the way to this one.
func (begun planner) fields(t reflect.Type, index []int, within []reflect.Type) (found []*field) {
	for at := range t.NumField() {
		declared := t.Field(at)
		tag := declared.Tag.Get("json")
		name, rest, _ := strings.Cut(tag, ",")
		if strings.ContainsFunc(name, isBarredFromTags) {
			name = ""
		}
		options := strings.Split(rest, ",")
		path := append(slices.Clone(index), at)
		inner := declared.Type
		if inner.Kind() == reflect.Pointer && inner.Name() == "" {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case declared.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			if !slices.Contains(within, inner) {
				found = append(found, begun.fields(inner, path, append(within, inner))...)
			}
		case declared.IsExported() || declared.Anonymous && inner.Kind() == reflect.Struct:
			one := &field{
				name:      cmp.Or(name, declared.Name),
				index:     path,
				plan:      begun.plan(declared.Type),
				isTagged:  name != "",
				omitEmpty: slices.Contains(options, "omitempty"),
				omitZero:  slices.Contains(options, "omitzero"),
			}
			if slices.Contains(options, "string") && isScalar(inner) {
				// A type's own methods decide its form, so a type that has both ignores the option.
				forms := begun.plan(inner)
				one.isWrittenInQuotes = !forms.written.isByMethod()
				one.isReadInQuotes = one.isWrittenInQuotes || !forms.read.isByMethod()
			}
			found = append(found, one)
		}
	}
	return found
}

func (f form) isByMethod() bool { return f == asJSON || f == asText }

func isScalar(t reflect.Type) bool {
	return isPlainKey(t) || reflect.Zero(t).CanFloat() || t.Kind() == reflect.Bool
}

// encoding/json ignores a tag's name if it has such a character.
func isBarredFromTags(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", c)
}

// visible drops each field that another of its name hides. Two that neither hides both stay, and
// are then refused as a duplicate key, where encoding/json would drop both.
func visible(all []*field) []*field {
	return slices.DeleteFunc(slices.Clone(all), func(one *field) bool {
		return slices.ContainsFunc(all, func(other *field) bool {
			deeper := len(one.index) - len(other.index)
			return other.name == one.name && (deeper > 0 || deeper == 0 && other.isTagged && !one.isTagged)
		})
	})
}
