package queuecontract

// Each of Go's own values is carried as it is, or refused by name.

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	date   = `{"x-queue-contract-type":"date"}`
	bigint = `{"x-queue-contract-type":"bigint"}`
)

func contractOf(schema string) *Contract {
	return must(Load([]byte(`{"name":"case","schema":` + schema + `}`)))
}

func wantError(t *testing.T, err error, code, words string) {
	t.Helper()
	if invalid, _ := err.(*InvalidMessage); invalid == nil || invalid.Code != code || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, not %s with %q", err, code, words)
	}
}

type Audit struct {
	By   string `json:"by"`
	Name string `json:"name"`
}

type tagged struct {
	*Audit
	Name     string `json:"name"`
	Untagged bool
	Skipped  string    `json:"-"`
	Empty    []int     `json:"empty,omitempty"`
	Never    time.Time `json:"never,omitzero"`
	ID       int64     `json:"id,string"`
	Optional *int      `json:"optional"`
}

type tree struct {
	Children []*tree `json:"c"`
}

func TestValuesComeBack(t *testing.T) {
	huge, _ := new(big.Int).SetString("-123456789012345678901234567890", 10)
	for _, c := range []struct {
		schema string
		value  any
		json   string
	}{
		{`{}`, tagged{Audit: &Audit{By: "b"}, Name: "n", ID: math.MaxInt64}, `{"Untagged":false,"by":"b","id":"9223372036854775807","name":"n","optional":null}`},
		{`{}`, tree{[]*tree{{[]*tree{}}}}, `{"c":[{"c":[]}]}`},
		{`{}`, map[int8][2]float32{-1: {0.1, 2}}, `{"-1":[0.1,2]}`},
		{`{}`, map[netip.Addr]netip.Addr{netip.IPv6Loopback(): netip.IPv6Loopback()}, `{"::1":"::1"}`},
		{`{}`, []json.RawMessage{[]byte(`{"a":1}`)}, `[{"a":1}]`},
		{`{}`, []json.Number{"1.5"}, `[1.5]`},
		{`{}`, []any{nil, true, 1.5, "é", map[string]any{}}, `[null,true,1.5,"é",{}]`},
		{date, time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC), `"2030-01-31T12:00:00.000Z"`},
		{date, time.Unix(-1, 999_999_999).UTC(), `"1969-12-31T23:59:59.999999999Z"`},
		{date, "2030-01-31t12:00:00+01:00", `"2030-01-31t12:00:00+01:00"`},
		{`{"format":"date-time"}`, time.Unix(0, 0).UTC(), `"1970-01-01T00:00:00.000Z"`},
		{bigint, int64(7), `"7"`},
		{bigint, uint64(math.MaxUint64), `"18446744073709551615"`},
		{bigint, huge, `"-123456789012345678901234567890"`},
		{`{}`, big.NewInt(7), `7`},
	} {
		contract := contractOf(c.schema)
		body, err := contract.EncodeForPublish(c.value)
		if string(body) != c.json {
			t.Fatalf("%T is %s, not %s: %v", c.value, body, c.json, err)
		}
		target := reflect.New(reflect.TypeOf(c.value))
		if err := contract.DecodeForConsume(body, target.Interface()); err != nil || !reflect.DeepEqual(target.Elem().Interface(), c.value) {
			t.Errorf("%s comes back as %#v: %v", body, target.Elem(), err)
		}
	}
}

func TestBigIntegersAreExact(t *testing.T) {
	contract := must(Load([]byte(`{"name":"case","schema":{},"bigIntegers":true}`)))
	body := []byte(`[1893456000123456789]`)
	for _, target := range []any{new([]int64), new([]big.Int), new([]any), new(json.RawMessage), new([]json.Number)} {
		if err := contract.DecodeForConsume(body, target); err != nil || string(must(contract.EncodeForPublish(target))) != string(body) {
			t.Errorf("%T has changed it: %v", target, err)
		}
	}
	wantError(t, contract.DecodeForConsume(body, new([]float64)), "SCHEMA_VIOLATION", "float64")
	_, err := contract.EncodeForPublish(1e18)
	wantError(t, err, "UNSAFE_NUMBER", "")
}

func TestNilSlicesAndMapsAreEmpty(t *testing.T) {
	value := []any{[]string(nil), []any(nil), map[string]int(nil), map[string]any(nil), (*int)(nil)}
	if body := must(contractOf(`{}`).EncodeForPublish(value)); string(body) != `[[],[],{},{},null]` {
		t.Errorf("it is %s", body)
	}
}

type left struct{ Same int }
type right struct{ Same int }

func TestValuesAreRefusedByName(t *testing.T) {
	ring := &tree{}
	ring.Children = []*tree{ring}
	var itself any
	itself = &itself
	doubled := []any{strings.Repeat("x", 1000)}
	for range 60 {
		doubled = []any{doubled, doubled}
	}
	for _, c := range []struct {
		value       any
		code, words string
	}{
		{[]byte("%PDF"), "UNSUPPORTED_VALUE", "/v is of type []uint8"},
		{make(chan int), "UNSUPPORTED_VALUE", "/v is of type chan int"},
		{complex(1, 1), "UNSUPPORTED_VALUE", "complex128"},
		{&sync.Mutex{}, "UNSUPPORTED_VALUE", "sync.Mutex"},
		{map[float64]int{1: 1}, "UNSUPPORTED_VALUE", "map[float64]int"},
		{float32(math.NaN()), "UNSUPPORTED_VALUE", "/v is NaN"},
		{time.Now(), "UNSUPPORTED_VALUE", "/v is a date"},
		{ring, "UNSUPPORTED_VALUE", "/v/c/0 is a reference to one of its own"},
		{itself, "UNSUPPORTED_VALUE", "/v is a reference to one of its own"},
		{int64(1 << 53), "UNSAFE_NUMBER", "/v"},
		{uint64(math.MaxUint64), "UNSAFE_NUMBER", "/v"},
		{"caf\xe9", "INVALID_UTF8", "/v is not valid UTF-8"},
		{map[string]int{"\xff": 1}, "INVALID_UTF8", "UTF-8"},
		{json.RawMessage("\"\xff\""), "INVALID_UTF8", "UTF-8"},
		{struct {
			left
			right
			Own int
		}{}, "DUPLICATE_KEY", "/v/Same"},
		{doubled, "MESSAGE_TOO_LARGE", "at least"},
	} {
		_, err := contractOf(`{}`).EncodeForPublish(map[string]any{"v": c.value})
		wantError(t, err, c.code, c.words)
	}
}

func TestRawJSONCannotAddAField(t *testing.T) {
	if body, err := contractOf(`{}`).EncodeForPublish(map[string]any{"v": json.RawMessage(`1,"admin":true`)}); err == nil {
		t.Errorf("it is %s", body)
	}
}

func TestAMapGivesTheSameErrorEachTime(t *testing.T) {
	contract, value := contractOf(`{}`), map[string]any{"a": math.NaN(), "b": []byte{}, "c": "\xff"}
	for range 50 {
		_, err := contract.EncodeForPublish(value)
		wantError(t, err, "UNSUPPORTED_VALUE", "/a")
	}
}

func TestWhatDoesNotFitItsTargetIsRefused(t *testing.T) {
	for _, c := range []struct {
		json   string
		target any
		words  string
	}{
		{`[1,300]`, new([]int8), "/1 does not fit the Go type int8"},
		{`-1`, new(uint), "uint"},
		{`1.5`, new(int), "int"},
		{`1e300`, new(float32), "float32"},
		{`16777217`, new(float32), "float32"},
		{`1e-60`, new(float32), "float32"},
		{`{"v":"16777217"}`, new(quoted[float32]), "/v does not fit"},
		{`{"v":"1e-60"}`, new(quoted[float32]), "/v does not fit"},
		{`{"v":"9007199254740993"}`, new(quoted[float64]), "/v does not fit"},
		{`{"v":"1e-400"}`, new(quoted[float64]), "/v does not fit"},
		{`{"by":null}`, new(Audit), "/by does not fit the Go type string"},
		{`[1,2,3]`, new([2]int), "[2]int"},
		{`{"1":0,"01":0}`, new(map[int]int), "/01"},
		{`"JVBERg=="`, new([]byte), "[]uint8"},
		{`{"id":"x"}`, new(tagged), "/id"},
		{`"secret"`, new(netip.Addr), "netip.Addr"},
	} {
		err := contractOf(`{}`).DecodeForConsume([]byte(c.json), c.target)
		wantError(t, err, "SCHEMA_VIOLATION", c.words)
		if !reflect.ValueOf(c.target).Elem().IsZero() || strings.Contains(fmt.Sprintf("%#v", err), "secret") {
			t.Errorf("%s has changed its target, or is quoted", c.json)
		}
	}
}

func TestOnlyWhatTheSchemaHasCheckedReachesAField(t *testing.T) {
	contract := contractOf(`{"properties":{"by":{"maxLength":1}}}`)
	target := Audit{By: "the last message's"}
	if err := contract.DecodeForConsume([]byte(`{"BY":"unchecked","name":"n","new":[{}]}`), &target); err != nil || target != (Audit{Name: "n"}) {
		t.Errorf("it is %+v: %v", target, err)
	}
}

func TestAFieldIsNotLeftEmptyForTheCaseOfItsName(t *testing.T) {
	type untagged struct{ Cents int }
	for _, schema := range []string{`{"items":{"properties":{"cents":{}}}}`, `{}`} {
		var target []untagged
		err := contractOf(schema).DecodeForConsume([]byte(`[{"cents":1999}]`), &target)
		wantError(t, err, "SCHEMA_VIOLATION", "/0/cents differs only in case from the field Cents")
		err = contractOf(schema).DecodeForConsume([]byte(`[{"cents":1,"Cents":2}]`), &target)
		if err != nil || target[0].Cents != 2 {
			t.Errorf("it is %+v: %v", target, err)
		}
	}
}

func TestAFloat32ComesBackAndRoundsAFraction(t *testing.T) {
	contract := contractOf(`{}`)
	for _, number := range []float32{0, 0.1, 123456789, 1e30, math.MaxFloat32, math.SmallestNonzeroFloat32} {
		var plain float32
		err := contract.DecodeForConsume(must(json.Marshal(float64(number))), &plain)
		if err != nil || plain != number {
			t.Errorf("%v as a double is %v: %v", number, plain, err)
		}
		if err := contract.DecodeForConsume(must(json.Marshal(number)), &plain); err != nil || plain != number {
			t.Errorf("%v is %v: %v", number, plain, err)
		}
		var inQuotes quoted[float32]
		err = contract.DecodeForConsume(must(json.Marshal(quoted[float32]{number})), &inQuotes)
		if err != nil || inQuotes.V != number {
			t.Errorf("%v in quotes is %v: %v", number, inQuotes, err)
		}
	}
	var rounded float32
	if err := contract.DecodeForConsume([]byte(`1234567.89`), &rounded); err != nil || rounded != 1234567.89 {
		t.Errorf("it is %v: %v", rounded, err)
	}
}

func TestABigIntegerFitsAFloatThatHoldsIt(t *testing.T) {
	var floats []float64
	contract := must(Load([]byte(`{"name":"case","schema":{},"bigIntegers":true}`)))
	err := contract.DecodeForConsume([]byte(`[10000000000000000,1152921504606846976,1152921504606847000]`), &floats)
	if !reflect.DeepEqual(floats, []float64{1e16, 1 << 60, 1 << 60}) {
		t.Errorf("it is %v: %v", floats, err)
	}
}

func TestEachIntegerTakesTheFormOfItsOwnVersion(t *testing.T) {
	contract := must(Load([]byte(`{"name":"case","versions":{
		"1":{"properties":{"id":` + bigint + `,"n":{"type":"integer"}}},
		"2":{"properties":{"id":` + bigint + `,"n":` + bigint + `}}}}`)))
	body, err := contract.EncodeForPublish(map[string]int{"schema_version": 1, "id": 7, "n": 5})
	if string(body) != `{"id":"7","n":5,"schema_version":1}` {
		t.Errorf("it is %s: %v", body, err)
	}
}
