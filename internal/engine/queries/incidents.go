package queries

import (
	"context"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// IncidentFilter narrows a list of incidents. Empty fields match all.
//
// It is public as bpelrun.IncidentFilter, and so is whatever is added to it.
type IncidentFilter struct {
	Process, Instance string
	Partner           string // the partner link or the binding that has failed
	Cause             string // a part of the cause, in any case
}

func (f IncidentFilter) matches(i *kernel.Incident) bool {
	hasCause := strings.Contains(strings.ToLower(wholeCause(i.Cause, i.Said)), strings.ToLower(f.Cause))
	return passes(f.Process, i.Process) && passes(f.Partner, i.Partner) && hasCause
}

// Incidents lists the open incidents, those of the oldest instance first.
func (r Reader) Incidents(ctx context.Context, filter IncidentFilter, paging Paging) (api.Page[api.Incident], error) {
	within, err := r.rangeOf(&filter.Process, filter.Instance)
	if err != nil {
		return api.Page[api.Incident]{}, err
	}
	searchValues := searchValueReader{records: r.records}
	businessKeys := r.businessKeysFor(paging)
	read := func(record store.Record) (api.Incident, bool, error) {
		var incident kernel.Incident
		if err := codec.Decode(record.Value, &incident); err != nil || !filter.matches(&incident) {
			return api.Incident{}, false, err
		}
		head := instances.Head{Head: kernel.Head{Process: incident.Process, Version: incident.Version}}
		if err := r.instances.FindVersion(&head); err != nil {
			return api.Incident{}, false, err
		}
		instance, call := kernel.SplitIncidentKey(record.Key)
		described := describeIncident(head.Deployed, instance, call, &incident)
		search, err := searchValues.of(ctx, head.Deployed, instance)
		described.Search = search
		if err == nil {
			described.BusinessKey, err = businessKeys.of(ctx, head.Deployed, instance, search)
		}
		return described, err == nil, err
	}
	matches := func(record store.Record) (bool, error) {
		var incident kernel.Incident
		err := codec.Decode(record.Value, &incident)
		return err == nil && filter.matches(&incident), err
	}
	return listing[api.Incident]{[]store.Table{kernel.Incidents}, within, read, matches}.page(ctx, r.records, paging)
}

func describeIncidents(in instances.Copy) []api.Incident {
	incidents := []api.Incident{}
	if in.Quarantine != nil {
		incidents = append(incidents, describeIncident(in.Deployed, in.ID, kernel.QuarantineID, in.Quarantine))
	}
	for _, call := range firstFew(in.Failed()) {
		incidents = append(incidents, describeIncident(in.Deployed, in.ID, call.ID, call.Incident))
	}
	for i := range incidents {
		incidents[i].Search = in.SearchValues
	}
	return incidents
}

func describeIncident(v *catalog.Version, instance ident.ID, call kernel.CallID, i *kernel.Incident) api.Incident {
	described := api.Incident{
		ID: records.PartID(instance, call), Instance: instance.String(), Process: v.DisplayName(), Handler: uint64(i.Strand), Node: int(i.Node),
		Partner: i.Partner, Operation: i.Operation, Cause: wholeCause(i.Cause, i.Said), Attempts: i.Attempts, Since: i.Since.Time(),
		Quarantine: call == kernel.QuarantineID,
		Fault:      i.Fault,
	}
	described.Activity, described.At = v.Place(i.Node)
	described.Offer = offerOnIncident(call, i)
	if failed := v.Process.Calls[i.Node]; failed != nil && !described.Quarantine {
		described.Sets = failed.Sets
	}
	return described
}

// wholeCause is the cause of an incident as an operator reads it, with what the partner has said.
func wholeCause(cause, said string) string {
	if said == "" {
		return cause
	}
	return cause + ": " + said
}
