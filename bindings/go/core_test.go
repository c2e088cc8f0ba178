package queuecontract

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func roundTrip(t *testing.T, contract *Contract, number int) {
	t.Helper()
	value := map[string][]int{fmt.Sprint("key_", number): {number}}
	var back map[string][]int
	if err := contract.DecodeForConsume(must(contract.EncodeForPublish(value)), &back); err != nil || !reflect.DeepEqual(back, value) {
		t.Errorf("%v comes back as %v: %v", value, back, err)
	}
}

func TestGoroutinesShareContracts(t *testing.T) {
	shared := contractOf(`{}`)
	var all sync.WaitGroup
	for goroutine := range 64 {
		all.Go(func() {
			own := contractOf(fmt.Sprintf(`{"const":%d}`, goroutine))
			for number := range 500 {
				roundTrip(t, shared, 1000*goroutine+number)
				must(own.EncodeForPublish(goroutine))
			}
		})
	}
	all.Wait()
}

type callsBack struct{ contract *Contract }

func (c callsBack) MarshalJSON() ([]byte, error) { return c.contract.EncodeForPublish(1) }

func TestAMarshalerCanUseAContractWhileEveryOtherTurnIsTaken(t *testing.T) {
	contract := contractOf(`{}`)
	for range cap(turns) - 1 {
		turns <- struct{}{}
		defer func() { <-turns }()
	}
	if body := must(contract.EncodeForPublish([]any{callsBack{contract}})); string(body) != "[1]" {
		t.Errorf("it is %s", body)
	}
}

func TestATrapOrAHugeMessageSpoilsNoLaterCall(t *testing.T) {
	contract := contractOf(`{}`)
	const noSuchSlot = 1 << 20
	if _, err := callCore(consume, []byte("1"), noSuchSlot); err == nil || !strings.Contains(err.Error(), "the core has failed") {
		t.Errorf("the error is %v", err)
	}
	roundTrip(t, contract, 1)
	huge := bytes.Repeat([]byte(" "), 200_000_000)
	wantError(t, contract.DecodeForConsume(huge, new(any)), "MESSAGE_TOO_LARGE", "200000000 bytes")
	_, err := UnwrapEnvelope(huge, SNS)
	wantError(t, err, "MESSAGE_TOO_LARGE", "200000000 bytes")
	_, err = contract.EncodeForPublish(make([]int, 10_000_000))
	wantError(t, err, "MESSAGE_TOO_LARGE", "at least")
	roundTrip(t, contract, 2)
	for _, core := range idle {
		if size := core.module.Memory().Size(); size > mostKeptBytes {
			t.Errorf("an instance keeps %d bytes", size)
		}
	}
}

func TestMemoryIsFlatOverFiveMillionMessages(t *testing.T) {
	contract := contractOf(`{"properties":{"n":{"minimum":1}}}`)
	var inUse [5]uint64
	for fifth := range inUse {
		for n := range 1_000_000 {
			var value any
			if contract.DecodeForConsume(fmt.Appendf(nil, `{"n":%d,"key_%d_%d":["text",1.5]}`, n%100, fifth, n), &value) == nil {
				must(contract.EncodeForPublish(value))
			}
		}
		// An instance's memory is on Go's heap.
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		inUse[fifth] = stats.HeapAlloc
	}
	if inUse[4] > inUse[0]+1<<20 {
		t.Errorf("the heap has grown: %v", inUse)
	}
}

func TestFiles(t *testing.T) {
	refined := `{"name":"invoice","schema":{"x-queue-contract-library":"zod","x-queue-contract-unexported":["/iban"]}}`
	file := []byte("\ufeff" + `{"name":"billing","contracts":{"invoice":` + refined + `}}`)
	if _, err := LoadCatalog(file); err == nil || !strings.Contains(err.Error(), "/iban (by zod). Pass AllowUnchecked()") {
		t.Errorf("the error is %v", err)
	}
	if _, err := Load(file); err == nil || !strings.Contains(err.Error(), "a catalog's file") {
		t.Errorf("the error is %v", err)
	}
	catalog := must(LoadCatalog(file, AllowUnchecked()))
	if name := must(catalog.ContractFor(catalog.Types()[0])).Name(); name != "invoice" {
		t.Errorf("the name is %s", name)
	}
	_, err := catalog.ContractFor("refund")
	wantError(t, err, "UNKNOWN_TYPE", "billing: ")
}
