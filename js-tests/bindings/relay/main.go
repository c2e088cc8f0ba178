// Answers each line of cases as js-tests/bindings/hosts.test.mjs describes.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"
	"strings"

	queuecontract "queue-contract.example/queue-contract.git/bindings/go"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func outcome(contract *queuecontract.Contract, value any, err error) string {
	var body []byte
	if err == nil {
		body, err = contract.EncodeForPublish(value)
	}
	if err == nil {
		return string(body)
	}
	invalid := err.(*queuecontract.InvalidMessage)
	var issues []string
	for _, issue := range invalid.Issues {
		issues = append(issues, issue.Path+" "+issue.Keyword)
	}
	slices.Sort(issues)
	return invalid.Code + " " + strings.Join(issues, " ")
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var given struct {
			File   string
			Bodies [][]byte
			Values []string
		}
		check(input.Decode(&given))
		contract, err := queuecontract.Load([]byte(given.File))
		check(err)
		outcomes := []string{}
		for _, body := range given.Bodies {
			var value any
			err := contract.DecodeForConsume(body, &value)
			outcomes = append(outcomes, outcome(contract, value, err))
		}
		for _, text := range given.Values {
			var value any
			check(json.Unmarshal([]byte(text), &value))
			outcomes = append(outcomes, outcome(contract, value, nil))
		}
		check(json.NewEncoder(os.Stdout).Encode(outcomes))
	}
}
