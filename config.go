package bpelrun

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/rest"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store"
)

const (
	day = 24 * time.Hour
	// maxDepth leaves room below xmltree's limit for what a process wraps around a message.
	maxDepth = 400
)

func (l Limits) hasNegative() bool {
	return min(l.MessageBytes, l.UploadBytes, l.StepWork, l.StepMemory) < 0 || min(l.Nodes, l.Depth, l.Held, l.Branches) < 0 || l.Transfer < 0
}

func (o Options) check() error {
	l := o.Limits
	switch {
	case o.Conflicts != "" && o.Conflicts != Standard && o.Conflicts != Strict:
		return fmt.Errorf("conflicts is %q, but must be %q or %q", o.Conflicts, Standard, Strict)
	case l.hasNegative():
		return errors.New("a limit must not be negative")
	case l.Memory != 0 && l.Memory < memory.Least:
		return fmt.Errorf("the limit of memory is %d bytes, but must be at least %s", l.Memory, budget.Bytes(memory.Least))
	case l.Depth > maxDepth:
		return fmt.Errorf("the limit of depth is %d, but can be at most %d", l.Depth, maxDepth)
	}
	for key, calls := range o.Calls {
		if min(calls.Timeout, calls.Pause) < 0 || calls.Attempts < 0 {
			return fmt.Errorf("the time-out, attempts and pause of %s must not be negative", cmp.Or(key, "calls"))
		}
		if err := partner.CheckSecurity(calls); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(key, "calls"), err)
		}
		if err := rest.CheckForm(key, calls.Operations); err != nil {
			return err
		}
	}
	for _, host := range o.PartnerHosts {
		if host == "" || strings.ContainsAny(host, "/ @") {
			return fmt.Errorf("the partner host %q must be host, host:port or *.domain", host)
		}
	}
	return known.Check(o.Dialect)
}

func (o Options) engineConfig() engine.Config {
	keep := o.Retention
	return engine.Config{
		Logger:        o.Logger,
		Metrics:       telemetry.NewMetrics(),
		Conflicts:     catalog.Conflicts(o.Conflicts),
		Pedantic:      o.Pedantic,
		CreateTargets: o.CreateMissingTargets,
		StopOnFault:   o.StopOnFault,
		Processes: adaptAll(o.Processes, func(p ProcessSettings) ProcessSettings {
			return ProcessSettings{Search: maps.Clone(p.Search), RefuseUnknownKey: slices.Clone(p.RefuseUnknownKey)}
		}),
		Snippets:  adaptAll(o.Snippets, Snippet.adapt),
		Functions: adaptAll(o.Functions, Function.adapt),
		Limits: engine.Limits{
			Depth: o.Limits.Depth, Held: o.Limits.Held, Branches: o.Limits.Branches, Nodes: o.Limits.Nodes, Memory: o.Limits.Memory,
			Step: budget.Limits{Work: o.Limits.StepWork, Memory: o.Limits.StepMemory},
		},
		Retention: retention.Policy{
			Instances: cmp.Or(keep.Instances, 30*day), Keys: cmp.Or(keep.Keys, 7*day), Held: cmp.Or(keep.Held, 7*day),
			History: cmp.Or(keep.History, 100_000),
		},
	}
}

// calling returns what the options say of partners, which is the part that a reload replaces.
func (o Options) calling() addresses.Config {
	return addresses.Config{
		Addresses: maps.Clone(o.Addresses), Partners: adaptAll(o.Partners, Partner.adapt), Calls: maps.Clone(o.Calls),
		Hosts: slices.Clone(o.PartnerHosts),
	}
}

func (o Options) graphSettings() (host.GraphSettings, error) {
	s := host.GraphSettings{
		Bindings: map[string]host.Binding{}, Waiting: map[string]bool{}, Objects: host.Values{},
		Users:  adaptAll(o.Users, func(u User) User { return User{Email: u.Email, Groups: maps.Clone(u.Groups)} }),
		Groups: adaptAll(o.GroupTypes, func(kind string) host.Group { return host.Group{Type: kind} }),
	}
	for class, text := range o.Scripts {
		if _, err := javascript.Compile(text); err != nil {
			return s, fmt.Errorf("the script for %s: %w", class, err)
		}
		if text == "" || o.Bindings[class] != nil {
			return s, fmt.Errorf("%s must have a Binding or a script that is not empty, and not both", class)
		}
		s.Bindings[class] = host.Binding{Script: text}
	}
	for class, b := range o.Bindings {
		if b != nil {
			s.Bindings[class] = b.adapt()
		}
	}
	for _, class := range o.Waiting {
		s.Waiting[class] = true
	}
	for name, object := range o.Objects {
		var text json.RawMessage
		if err := object.Decode(&text); err != nil {
			return s, fmt.Errorf("the object %s: %w", name, err)
		}
		s.Objects[name] = text
	}
	var err error
	s.Calendar, err = calendar.New(o.Calendar)
	return s, err
}

func (o Options) serverOptions(s store.Store, tracer *telemetry.Tracer, accounts func() access.Accounts) server.Options {
	return server.Options{
		Logger:       o.Logger,
		Tracer:       tracer,
		Accounts:     accounts,
		UserGroups:   o.userGroups(),
		Hosts:        slices.Clone(o.Hosts),
		BaseURL:      o.BaseURL,
		MessageBytes: o.Limits.MessageBytes,
		UploadBytes:  o.Limits.UploadBytes,
		Transfer:     o.Limits.Transfer,
		Store:        s,
		Dialect:      o.Dialect,
	}
}

func adaptAll[K comparable, From, To any](bound map[K]From, adapt func(From) To) map[K]To {
	adapted := make(map[K]To, len(bound))
	for name, code := range bound {
		adapted[name] = adapt(code)
	}
	return adapted
}
