package queuecontract

// The WebAssembly module that core/ builds, and the instances of it that goroutines take turns with.

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

//go:embed core.wasm
var coreModule []byte

const (
	// The size of a body above this is checked before the body is copied.
	largeBytes = 1 << 20
	// An instance gives back neither memory nor contracts, so past these it is replaced.
	mostKeptBytes     = 64 << 20
	mostKeptContracts = 4096
)

type export int

const (
	reserve export = iota
	load
	readCatalog
	unknownType
	admit
	admitEnvelope
	consume
	consumeMarkingKeys
	publish
	unfit
	openEnvelope
)

var exportNames = [...]string{
	"reserve", "load", "read_catalog", "unknown_type", "admit", "admit_envelope", "consume",
	"consume_marking_keys", "publish", "unfit", "open_envelope",
}

// The first byte of an output.
const (
	accepted = iota
	refused
)

type compiled struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

var compileCore = sync.OnceValues(func() (compiled, error) {
	engine := wazero.NewRuntime(context.Background())
	module, err := engine.CompileModule(context.Background(), coreModule)
	return compiled{engine, module}, err
})

type instance struct {
	module    api.Module
	functions [len(exportNames)]api.Function
	stack     [2]uint64
	slots     map[*Contract]uint64
	input     uint32
	inputRoom int
	// After a trap, Rust's state cannot be trusted.
	isBroken bool
}

// A call only computes, so more instances than processors would gain nothing.
var (
	turns    = make(chan struct{}, runtime.GOMAXPROCS(0))
	idleLock sync.Mutex
	idle     []*instance
)

func withInstance(use func(*instance) error) error {
	turns <- struct{}{}
	defer func() { <-turns }()
	core, err := takeInstance()
	if err != nil {
		return fmt.Errorf("queuecontract: cannot start the core: %w", err)
	}
	err = use(core)
	if core.isBroken || core.module.Memory().Size() > mostKeptBytes || len(core.slots) > mostKeptContracts {
		_ = core.module.Close(context.Background())
		return err
	}
	idleLock.Lock()
	defer idleLock.Unlock()
	idle = append(idle, core)
	return err
}

func takeInstance() (*instance, error) {
	idleLock.Lock()
	if last := len(idle) - 1; last >= 0 {
		defer idleLock.Unlock()
		core := idle[last]
		idle[last], idle = nil, idle[:last]
		return core, nil
	}
	idleLock.Unlock()
	shared, err := compileCore()
	if err != nil {
		return nil, err
	}
	config := wazero.NewModuleConfig().WithName("")
	module, err := shared.runtime.InstantiateModule(context.Background(), shared.module, config)
	if err != nil {
		return nil, err
	}
	core := &instance{module: module, slots: map[*Contract]uint64{}}
	for at, name := range exportNames {
		core.functions[at] = module.ExportedFunction(name)
	}
	return core, nil
}

// callCore is for a call that needs no contract.
func callCore(function export, input []byte, argument uint64) (output []byte, err error) {
	err = withInstance(func(core *instance) error {
		output, err = core.call(function, input, argument)
		output = bytes.Clone(output)
		return err
	})
	return output, err
}

func lengthOf(body []byte) []byte { return []byte(strconv.Itoa(len(body))) }

func (core *instance) load(contract *Contract, allowsUnchecked uint64) ([]byte, error) {
	output, err := core.call(load, contract.file, allowsUnchecked)
	if err == nil {
		core.slots[contract] = uint64(len(core.slots))
	}
	return output, err
}

func (core *instance) slotOf(contract *Contract) (uint64, error) {
	if slot, isLoaded := core.slots[contract]; isLoaded {
		return slot, nil
	}
	_, err := core.load(contract, 1)
	return core.slots[contract], err
}

// call returns a view of the instance's memory, which lasts until its next call.
func (core *instance) call(function export, input []byte, argument uint64) ([]byte, error) {
	if len(input) > core.inputRoom {
		room := len(input) + len(input)/2
		address, err := core.run(reserve, uint64(room), 0)
		if err != nil {
			return nil, err
		}
		core.input, core.inputRoom = uint32(address), room
	}
	core.module.Memory().Write(core.input, input)
	place, err := core.run(function, uint64(len(input)), argument)
	if err != nil {
		return nil, err
	}
	output, _ := core.module.Memory().Read(uint32(place>>32), uint32(place))
	switch output[0] {
	case accepted:
		return output[1:], nil
	case refused:
		invalid := &InvalidMessage{}
		if err := json.Unmarshal(output[1:], invalid); err != nil {
			return nil, err
		}
		return nil, invalid
	default:
		return nil, fmt.Errorf("queuecontract: %s", output[1:])
	}
}

func (core *instance) run(function export, first, second uint64) (uint64, error) {
	core.stack = [2]uint64{first, second}
	if err := core.functions[function].CallWithStack(context.Background(), core.stack[:]); err != nil {
		core.isBroken = true
		return 0, fmt.Errorf("queuecontract: the core has failed: %w", err)
	}
	return core.stack[0], nil
}
