package queries

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/store"
)

// claimsForBusinessKey bounds the records of claims that are read to find the business key of one instance.
const claimsForBusinessKey = 8

// businessKeyReader finds what people call the instances of a list. It works from what is stored anyway, and keeps the
// key of the last instance, because the next item is often of the same. A nil reader finds no key and reads nothing.
type businessKeyReader struct {
	records  *records.Store
	instance ident.ID
	key      string
}

func (r Reader) businessKeys() *businessKeyReader { return &businessKeyReader{records: r.records} }

// businessKeysFor returns nil unless the keys are asked for.
func (r Reader) businessKeysFor(paging Paging) *businessKeyReader {
	if !paging.WithBusinessKeys {
		return nil
	}
	return r.businessKeys()
}

// of returns an instance's search values in the order of their names, or else the values of a correlation key.
func (r *businessKeyReader) of(ctx context.Context, v *catalog.Version, instance ident.ID, search map[string]string) (string, error) {
	if r == nil {
		return "", nil
	}
	if len(search) > 0 {
		var values []string
		for _, name := range slices.Sorted(maps.Keys(search)) {
			values = append(values, search[name])
		}
		return strings.Join(values, ", "), nil
	}
	if instance != r.instance {
		values, err := r.correlationValues(ctx, v, instance)
		if err != nil {
			return "", err
		}
		r.instance = instance
		r.key = strings.Join(values, ", ")
	}
	return r.key, nil
}

// correlationValues returns those of the first key that means something to people. In XPDL it takes the latest one,
// because there a key follows data fields that can change.
func (r *businessKeyReader) correlationValues(ctx context.Context, v *catalog.Version, instance ident.ID) (values []string, err error) {
	takesLatest := v != nil && v.Process != nil && v.Process.Language == "xpdl"
	claims := store.Range{Prefix: instance.Key(), Reverse: takesLatest, Limit: claimsForBusinessKey}
	read := 0
	err = r.records.Each(ctx, kernel.Claims, claims, func(claim store.Record) (bool, error) {
		read++
		keys, err := records.ClaimedKeys(claim)
		if takesLatest {
			slices.Reverse(keys)
		}
		for _, key := range keys {
			if meansSomethingToPeople(key, instance) {
				_, values = key.Parts()
				return false, nil
			}
		}
		return read < claimsForBusinessKey, err
	})
	return values, err
}

func meansSomethingToPeople(key correlation.Key, instance ident.ID) bool {
	set, _ := key.Parts()
	isForRouting := key.Open() || set == outline.SessionSet || set == outline.SignalSet
	return !isForRouting && !key.Has(instance.String())
}
