package correlation

import (
	"context"

	"github.com/bpelrun/bpelrun/store"
)

// remoteStore is a store that can spare itself a round trip for each of several records.
type remoteStore interface {
	GetAll(ctx context.Context, table store.Table, keys []string) ([]store.Record, error)
}

// readAnchors returns the anchor of each key.
func (x Index) readAnchors(ctx context.Context, keys []Key) (anchors []store.Record, err error) {
	if remote, is := x.Store.(remoteStore); is && len(keys) > 1 {
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = anchorOf(key)
		}
		return remote.GetAll(ctx, keysTable, names)
	}
	anchors = make([]store.Record, len(keys))
	for i, key := range keys {
		anchors[i], err = x.Store.Get(ctx, keysTable, anchorOf(key))
		if err != nil {
			return nil, err
		}
	}
	return anchors, nil
}
