package queuecontract

// Runs the cases that fixtures/README.md describes.

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed[T any](text []byte) (value T) {
	err := json.Unmarshal(text, &value)
	return must(value, err)
}

func fixture[T any](path string) T {
	return parsed[T](must(os.ReadFile(filepath.Join("../../fixtures", path))))
}

type part struct {
	Text, Use, Hex, Repeat, Pad, Native string
	Times, ToBytes                      int
}

func (p *part) UnmarshalJSON(text []byte) error {
	type fields part
	if text[0] == '"' {
		return json.Unmarshal(text, &p.Text)
	}
	return json.Unmarshal(text, (*fields)(p))
}

func assemble(parts []part) []byte {
	texts := fixture[map[string]string]("texts.json")
	pieces := make([]string, len(parts))
	for at, p := range parts {
		pieces[at] = p.Text + texts[p.Use] + string(must(hex.DecodeString(p.Hex))) + strings.Repeat(p.Repeat, p.Times)
		if p.Native != "" {
			pieces[at] = `{"native":"` + p.Native + `"}`
		}
	}
	if at := slices.IndexFunc(parts, func(p part) bool { return p.Pad != "" }); at >= 0 {
		room, pad := parts[at].ToBytes-len(strings.Join(pieces, "")), parts[at].Pad
		pieces[at] = strings.Repeat(pad, room/len(pad)) + strings.Repeat("x", room%len(pad))
	}
	return []byte(strings.Join(pieces, ""))
}

// Go has no set and no second kind of integer, and its map is JSON's object.
var natives = map[any]any{"number": math.NaN(), "bytes": []byte("%PDF"), "Date": time.Unix(0, 0)}

func revived(value any) any {
	switch value := value.(type) {
	case []any:
		for at, item := range value {
			value[at] = revived(item)
		}
	case map[string]any:
		if native, isNative := natives[value["native"]]; isNative {
			return native
		}
		for key, member := range value {
			value[key] = revived(member)
		}
	}
	return value
}

func outcome(definition map[string]any, side string, message []byte) (map[string]any, error) {
	contract := must(Load(must(json.Marshal(definition))))
	found := map[string]any{}
	var value any
	if side == "consume" {
		if err := contract.DecodeForConsume(message, &value); err != nil {
			return nil, err
		}
		delete(definition, "publishVersions")
		definition["unknownFields"] = "schema"
		contract = must(Load(must(json.Marshal(definition))))
	} else if json.Unmarshal(message, &value) != nil || definition["bigIntegers"] == true || bytes.Contains(bytes.ToLower(message), []byte(`\ud`)) {
		// encoding/json would round a big integer, mend a lone surrogate, and refuse 1e999.
		value = json.RawMessage(message)
	}
	switch value := value.(type) {
	case time.Time:
		found["decoded"] = map[string]any{"date": value.UnixMilli()}
	case *big.Int:
		found["decoded"] = map[string]any{"bigint": value.String()}
	}
	body, err := contract.EncodeForPublish(revived(value))
	found["canonical"], found["bytes"] = string(body), len(body)
	return found, err
}

func describe(invalid *InvalidMessage) map[string]any {
	slices.SortFunc(invalid.Issues, func(a, b Issue) int { return strings.Compare(a.Path+"\x00"+a.Keyword, b.Path+"\x00"+b.Keyword) })
	var issues []any
	for _, issue := range invalid.Issues {
		issues = append(issues, map[string]any{"path": issue.Path, "keyword": issue.Keyword})
	}
	return map[string]any{
		"code": invalid.Code, "limit": invalid.Limit, "bytes": invalid.Bytes, "offset": invalid.Offset,
		"issues": issues, "issueCount": len(issues), "largestField": append(invalid.LargestFields, FieldSize{})[0].Path,
	}
}

type fixtureCase struct {
	Name     string
	Contract json.RawMessage
	Message  []part
	Sides    []string
	Expect   map[string]any
}

func (c fixtureCase) run(t *testing.T, side string) {
	var definition map[string]any
	if json.Unmarshal(c.Contract, &definition) != nil {
		definition = fixture[map[string]any]("contracts/" + parsed[string](c.Contract) + ".json")
	}
	found, err := outcome(definition, side, assemble(c.Message))
	if err != nil {
		found = describe(err.(*InvalidMessage))
	}
	found = parsed[map[string]any](must(json.Marshal(found)))
	if found["code"] != c.Expect["code"] {
		t.Fatalf("the code is %v, not %v: %v", found["code"], c.Expect["code"], err)
	}
	// The version is in the value, and hints speak each language's words.
	skipped := map[string]string{"publish": "version hint offset decoded", "consume": "version hint largestField"}[side]
	for name, expected := range c.Expect {
		if name == "canonical" {
			expected = string(assemble(parsed[[]part](must(json.Marshal(expected)))))
		}
		if !slices.Contains(strings.Fields(skipped), name) && !reflect.DeepEqual(found[name], expected) {
			t.Errorf("%s is %.200v, not %.200v", name, found[name], expected)
		}
	}
}

func TestFixtures(t *testing.T) {
	count := 0
	for _, file := range must(os.ReadDir("../../fixtures/cases")) {
		for _, c := range fixture[[]fixtureCase]("cases/" + file.Name()) {
			if slices.ContainsFunc(c.Message, func(p part) bool { return p.Native != "" && natives[p.Native] == nil }) {
				continue
			}
			for _, side := range c.Sides {
				count++
				t.Run(c.Name+" "+side, func(t *testing.T) { c.run(t, side) })
			}
		}
	}
	if count == 0 {
		t.Fatal("there are no cases")
	}
}

func layersOf(description any) (layers []Layer) {
	switch description := description.(type) {
	case string:
		return []Layer{Preset(description)}
	case []any:
		for _, one := range description {
			layers = append(layers, layersOf(one)...)
		}
		return layers
	}
	return []Layer{parsed[Pointers](must(json.Marshal(description)))}
}

func TestEnvelopes(t *testing.T) {
	type expectation struct {
		Body, Type, ID string
		FaultAt        *string
		NotJSON        bool
	}
	for _, c := range fixture[[]struct {
		Name, Body string
		Envelope   any
		Expect     expectation
	}]("envelopes.json") {
		opened, err := UnwrapEnvelope([]byte(c.Body), layersOf(c.Envelope)...)
		found := expectation{Body: string(opened.Body), Type: opened.Type, ID: opened.ID}
		if invalid := (*InvalidMessage)(nil); errors.As(err, &invalid) {
			if found.NotJSON = invalid.Code == "MALFORMED_JSON"; !found.NotJSON {
				found.FaultAt = &invalid.Issues[0].Path
			}
		}
		if !reflect.DeepEqual(found, c.Expect) {
			t.Errorf("%s: %+v, not %+v", c.Name, found, c.Expect)
		}
	}
}
