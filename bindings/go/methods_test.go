package queuecontract

// Struct tags and marshaling methods mean what they do in encoding/json, and change nothing unseen.

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"reflect"
	"strings"
	"testing"
)

type level int

func (l level) MarshalText() ([]byte, error) { return []byte(strings.Repeat("!", int(l))), nil }

func (l *level) UnmarshalText(text []byte) error {
	*l = level(len(text))
	return nil
}

type cents int

func (c cents) MarshalJSON() ([]byte, error) { return json.Marshal([]int{int(c)}) }

func (c *cents) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text[1:len(text)-1], (*int)(c))
}

type quoted[T any] struct {
	V T `json:"v,string"`
}

type inner struct{ N int }

type neverZero int

func (neverZero) IsZero() bool { return false }

func TestTagsAgreeWithEncodingJSON(t *testing.T) {
	text, contract := `a "<b>"`, contractOf(`{}`)
	for _, value := range []any{
		quoted[level]{3}, quoted[cents]{5}, quoted[json.Number]{"0.12345678901234567890"},
		quoted[string]{text}, quoted[*string]{&text}, quoted[*string]{}, quoted[string]{"12"},
		quoted[float64]{1e21}, quoted[float64]{1e-7}, quoted[float32]{0.1}, quoted[bool]{true},
		quoted[uint64]{math.MaxUint64}, quoted[[]int]{[]int{1}},
		struct {
			inner `json:"inner"`
		}{inner{1}},
		struct {
			inner `json:"inner,omitzero"`
		}{inner{1}},
		struct {
			N neverZero `json:"n,omitzero"`
		}{},
		struct {
			N int `json:"it's"`
		}{1},
	} {
		theirs := must(contract.EncodeForPublish(json.RawMessage(must(json.Marshal(value)))))
		if ours, err := contract.EncodeForPublish(value); string(ours) != string(theirs) {
			t.Errorf("%T is %s, not %s: %v", value, ours, theirs, err)
		}
		target := reflect.New(reflect.TypeOf(value))
		if err := contract.DecodeForConsume(theirs, target.Interface()); err != nil || !reflect.DeepEqual(target.Elem().Interface(), value) {
			t.Errorf("%s comes back as %#v: %v", theirs, target.Elem(), err)
		}
	}
}

func TestQuotesHideNothing(t *testing.T) {
	contract := contractOf(`{}`)
	_, err := contract.EncodeForPublish(quoted[float64]{math.NaN()})
	wantError(t, err, "UNSUPPORTED_VALUE", "/v is NaN")
	_, err = contract.EncodeForPublish(quoted[string]{"\xff"})
	wantError(t, err, "INVALID_UTF8", "/v")
	for _, text := range []string{"NaN", "Inf", "0x1p2", "+1", " 1", "null", "", "1e999"} {
		for _, target := range []any{new(quoted[float64]), new(quoted[int]), new(quoted[string]), new(quoted[bool])} {
			wantError(t, contract.DecodeForConsume([]byte(`{"v":"`+text+`"}`), target), "SCHEMA_VIOLATION", "/v")
		}
	}
}

func TestAFieldThatCannotBeSetIsRefused(t *testing.T) {
	var behindPointer struct {
		*inner `json:"inner"`
	}
	wantError(t, contractOf(`{}`).DecodeForConsume([]byte(`{"inner":{"N":1}}`), &behindPointer), "SCHEMA_VIOLATION", "/inner")
	var ambiguous struct {
		left
		right
		Own int
	}
	wantError(t, contractOf(`{}`).DecodeForConsume([]byte(`{"Same":1}`), &ambiguous), "SCHEMA_VIOLATION", "/Same")
}

type payment struct {
	Sum   int               `json:"sum"`
	Notes map[string]string `json:"notes"`
}

func (p *payment) UnmarshalJSON(text []byte) error {
	type plain payment
	return json.Unmarshal(text, (*plain)(p))
}

func TestUnmarshalJSONGetsNoKeyThatLooksLikeADeclaredOne(t *testing.T) {
	contract := contractOf(`{"items":{"properties":{"sum":{"maximum":10}}}}`)
	for _, key := range []string{"SUM", "ſum"} {
		body := []byte(`[{"sum":1},{"` + key + `":999}]`)
		wantError(t, contract.DecodeForConsume(body, new([]payment)), "SCHEMA_VIOLATION", "/1/"+key+" differs only in case")
		if err := contract.DecodeForConsume(body, new([]json.RawMessage)); err != nil {
			t.Error(err)
		}
	}
	var payments []payment
	if err := contract.DecodeForConsume([]byte(`[{"sum":1,"new":[2.5],"notes":{"SUM":"x"}}]`), &payments); err != nil || payments[0].Notes["SUM"] != "x" {
		t.Errorf("it is %+v: %v", payments, err)
	}
	renamed := must(Load([]byte(`{"name":"case","versions":{"1":{"properties":{"Sum":{}}},"2":{"properties":{"sum":{"maximum":10}}}}}`)))
	wantError(t, renamed.DecodeForConsume([]byte(`{"schema_version":2,"Sum":999}`), new(payment)), "SCHEMA_VIOLATION", "/Sum")
}

type unwilling struct{ Text string }

func (u unwilling) MarshalText() ([]byte, error) { return nil, errors.New(u.Text) }

func TestAFailureToMarshalIsARefusalThatQuotesNothing(t *testing.T) {
	for _, value := range []any{json.Number("secret"), quoted[json.Number]{"secret"}, unwilling{"secret"}, map[unwilling]int{{"secret"}: 1}} {
		_, err := contractOf(`{}`).EncodeForPublish([]any{value})
		wantError(t, err, "UNSUPPORTED_VALUE", "case: /0")
		invalid, _ := err.(*InvalidMessage)
		if invalid == nil || strings.Contains(fmt.Sprintf("%#v", err), "secret") || !strings.Contains(fmt.Sprint(invalid.RevealCause()), "secret") {
			t.Errorf("the error for %T is %#v", value, err)
		}
	}
}

func TestANumberIsRespelledButNeverRounded(t *testing.T) {
	contract := contractOf(`{}`)
	for _, value := range []any{json.Number("0.12345678901234567890"), json.Number("1e-400"), json.RawMessage(`{"a":["\"",-9007199254740.9931]}`)} {
		_, err := contract.EncodeForPublish([]any{value})
		wantError(t, err, "UNSUPPORTED_VALUE", "/0 has a number with more digits")
	}
	for _, it := range []*Contract{contract, must(Load([]byte(`{"name":"case","schema":{},"bigIntegers":true}`)))} {
		_, err := it.EncodeForPublish(json.Number("9007199254740993.5"))
		wantError(t, err, "UNSAFE_NUMBER", "case")
	}
	raw := json.RawMessage(`[1.50000000000000000000, 0e5, 1E+2, 0.30000000000000004, "\"0.12345678901234567890"]`)
	if body, err := contract.EncodeForPublish(raw); string(body) != `[1.5,0,100,0.30000000000000004,"\"0.12345678901234567890"]` {
		t.Errorf("it is %s: %v", body, err)
	}
	if body, err := contractOf(bigint).EncodeForPublish(json.Number("7")); string(body) != `"7"` {
		t.Errorf("it is %s: %v", body, err)
	}
	if err := contract.DecodeForConsume([]byte(`"<&>"`), &raw); string(raw) != `"<&>"` {
		t.Errorf("it is %s: %v", raw, err)
	}
}

// Each of these doubles lies exactly between two spellings of the same length.
func TestATieIsSpelledAsTheCanonicalWriterSpellsIt(t *testing.T) {
	contract := contractOf(`{}`)
	for _, text := range []string{"64.06350708007812", "562949953421312.2", "2.9802322387695312e-8"} {
		if body, err := contract.EncodeForPublish(json.RawMessage(text)); string(body) != text {
			t.Errorf("%s is %s: %v", text, body, err)
		}
	}
	_, err := contract.EncodeForPublish(json.RawMessage("562949953421312.3"))
	wantError(t, err, "UNSUPPORTED_VALUE", "more digits")
}

func TestNullIsANilSliceOfAnyType(t *testing.T) {
	for _, target := range []any{&[]byte{1}, &net.IP{1}} {
		if err := contractOf(`{}`).DecodeForConsume([]byte(`null`), target); err != nil || !reflect.ValueOf(target).Elem().IsNil() {
			t.Errorf("%T is %v: %v", target, target, err)
		}
	}
}
