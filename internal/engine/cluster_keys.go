package engine

import (
	"context"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/store"
)

// indexForClaim returns the index in which the transaction claims a key.
//
// On a shared store each read is a round trip, and the keys of a new instance have hardly ever been used. So a cluster
// node guesses that they have not. The claim makes the commit expect that, and if the guess was wrong, the store refuses
// the commit and the message's delivery starts again.
func (tx *Transaction) indexForClaim(key correlation.Key) correlation.Index {
	isNewInstance := tx.in.Revision == 0
	if isNewInstance && !key.Open() && tx.engine.cluster.guessesKeysUnused() {
		return correlation.Index{Store: unusedKeys{tx.engine.config.Store}}
	}
	return tx.engine.Records.Index
}

// unusedKeys is a store in which Get finds nothing.
type unusedKeys struct{ store.Store }

func (unusedKeys) Get(_ context.Context, _ store.Table, key string) (store.Record, error) {
	return store.Record{Key: key}, nil
}
