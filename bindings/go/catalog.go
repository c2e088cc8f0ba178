package queuecontract

import (
	"encoding/json"
	"maps"
	"slices"
)

// A Catalog has a contract for each type of job. It is safe for use by many goroutines.
type Catalog struct {
	name      string
	contracts map[string]*Contract
}

// LoadCatalog compiles the content of a catalog's file.
func LoadCatalog(file []byte, with ...Option) (*Catalog, error) {
	output, err := callCore(readCatalog, file, 0)
	if err != nil {
		return nil, err
	}
	var read struct {
		Name  string
		Files map[string]string
	}
	if err := json.Unmarshal(output, &read); err != nil {
		return nil, err
	}
	catalog := &Catalog{name: read.Name, contracts: map[string]*Contract{}}
	for _, jobType := range slices.Sorted(maps.Keys(read.Files)) {
		if catalog.contracts[jobType], err = Load([]byte(read.Files[jobType]), with...); err != nil {
			return nil, err
		}
	}
	return catalog, nil
}

// Types returns the types of job, in sorted order.
func (c *Catalog) Types() []string { return slices.Sorted(maps.Keys(c.contracts)) }

// ContractFor looks up the type that came with a message. For an unknown one, the error is an
// [*InvalidMessage].
func (c *Catalog) ContractFor(jobType string) (*Contract, error) {
	if contract, isKnown := c.contracts[jobType]; isKnown {
		return contract, nil
	}
	_, err := callCore(unknownType, []byte(c.name), 0)
	return nil, err
}
