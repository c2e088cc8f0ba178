// Times the Go package and its peer on the kinds that bench/bindings.mjs has written.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	queuecontract "queue-contract.example/queue-contract.git/bindings/go"
)

const (
	rounds    = 9
	roundTime = 20 * time.Millisecond
)

type kind struct {
	Name         string
	File, Schema json.RawMessage
	Bodies       []string
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type backtracking struct{ *regexp2.Regexp }

func (b backtracking) MatchString(text string) bool { return must(b.Regexp.MatchString(text)) }

// Go's own engine, unless the pattern looks ahead.
func compilePattern(source string) (jsonschema.Regexp, error) {
	if own, err := regexp.Compile(source); err == nil {
		return own, nil
	}
	other, err := regexp2.Compile(source, regexp2.ECMAScript)
	return backtracking{other}, err
}

func timeOf(call func(at int), inputs int) float64 {
	start, count := time.Now(), 0.0
	for ; time.Since(start) < roundTime; count++ {
		for at := range inputs {
			call(at)
		}
	}
	return time.Since(start).Seconds() / count
}

func (k kind) report(side string, ours, peer func(at int)) {
	ratios := make([]float64, rounds)
	for round := range ratios {
		ratios[round] = timeOf(peer, len(k.Bodies)) / timeOf(ours, len(k.Bodies))
	}
	slices.Sort(ratios)
	found := map[string]float64{"`encoding/json` + jsonschema": ratios[rounds/2]}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{"table": "Go, " + side, "name": k.Name, "ratios": found}))
}

func (k kind) race() {
	contract := must(queuecontract.Load(k.File, queuecontract.AllowUnchecked()))
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(compilePattern)
	check(compiler.AddResource("message.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(k.Schema)))))
	schema := must(compiler.Compile("message.json"))
	bodies, values := make([][]byte, len(k.Bodies)), make([]any, len(k.Bodies))
	for at, body := range k.Bodies {
		bodies[at] = []byte(body)
		check(json.Unmarshal(bodies[at], &values[at]))
	}
	k.report("decode", func(at int) { check(contract.DecodeForConsume(bodies[at], new(any))) }, func(at int) {
		var value any
		check(json.Unmarshal(bodies[at], &value))
		check(schema.Validate(value))
	})
	k.report("encode", func(at int) { must(contract.EncodeForPublish(values[at])) }, func(at int) {
		check(schema.Validate(values[at]))
		must(json.Marshal(values[at]))
	})
}

func main() {
	var kinds []kind
	check(json.Unmarshal(must(os.ReadFile(os.Args[1])), &kinds))
	start := time.Now()
	must(queuecontract.Load(kinds[0].File))
	fmt.Fprintf(os.Stderr, "\nThe first Load in Go took %d ms.\n", time.Since(start).Milliseconds())
	for _, one := range kinds {
		one.race()
	}
}
