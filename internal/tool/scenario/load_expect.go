package scenario

import "slices"

var (
	// endingKeys each say how a message ends, and outcomeKeys adds those that go beside a fault.
	endingKeys  = []string{"status", "reply", "fault", "open", "refused"}
	outcomeKeys = []string{"status", "reply", "fault", "data", "reason", "open", "refused"}
	// countKeys are the keys that an invariant shares with an expect step.
	countKeys = []string{"instances", "calls", "tasks", "deadLetters", "incidents", "notifications"}
)

// alternatives reads the oneOf of a mapping. What an alternative names is expected only in the plays in which it holds.
func alternatives[T any](r *reader, parent *value, read func(*value) T) (all []alternative[T]) {
	v := parent.get("oneOf")
	if v == nil {
		return nil
	}
	if len(r.list(v, `"oneOf"`)) == 0 {
		r.fail(v.at, `"oneOf" needs alternatives`)
	}
	outside := r.expected
	for _, item := range v.items {
		r.expected = nil
		want := read(item)
		all = append(all, alternative[T]{at: item.at, want: want, expected: r.expected})
	}
	r.expected = outside
	return all
}

// noteExpected keeps the scalars of an expectation, but for those of its alternatives and its further requests.
func (r *reader) noteExpected(v *value) {
	for _, f := range v.fields {
		if f.name != "oneOf" && f.name != "requests" {
			r.expected = append(r.expected, f.value.scalars()...)
		}
	}
}

// refusal reads the expect of a step that has no answer but to be done or refused.
func (r *reader) refusal(step *value, what string) *outcome {
	var read func(*value) *outcome
	read = func(v *value) *outcome {
		r.keys(v, what, "refused", "status", "oneOf")
		if r.oneOf(v, "refused", "status", "oneOf") == "" {
			r.fail(v.at, "nothing is expected; give one of: refused, status, oneOf")
		}
		r.noteExpected(v)
		return &outcome{at: v.at, status: r.scalar(v, "status", statusDone), refused: r.scalar(v, "refused"), oneOf: alternatives(r, v, read)}
	}
	if expect := step.get("expect"); expect != nil {
		return read(expect)
	}
	return nil
}

// postOutcome reads a mapping that says only how a post ends.
func (r *reader) postOutcome(v *value) *outcome {
	r.keys(v, "a post's expect", slices.Concat(outcomeKeys, []string{"oneOf"})...)
	if v.get("oneOf") == nil {
		return r.outcome(v)
	}
	r.oneOf(v, slices.Concat(outcomeKeys, []string{"oneOf"})...)
	return &outcome{at: v.at, oneOf: alternatives(r, v, r.postOutcome)}
}

// outcome reads the outcomeKeys of a mapping.
func (r *reader) outcome(v *value) *outcome {
	r.noteExpected(v)
	r.needs(v, "data", "fault")
	r.needs(v, "reason", "fault")
	if r.oneOf(v, endingKeys...) == "" {
		r.fail(v.at, "nothing is expected; give one of: status, reply, fault, open, refused")
	}
	return &outcome{
		at: v.at, status: r.scalar(v, "status", "delivered", "held", deadLetter), reply: v.get("reply"),
		fault: r.scalar(v, "fault"), data: v.get("data"), reason: r.scalar(v, "reason"),
		open: r.scalar(v, "open", "true"), refused: r.scalar(v, "refused"),
	}
}

// expectation reads an expect step or one of its alternatives. Those inherit the request that is named around them.
func (r *reader) expectation(v *value, request *post) *expectation {
	r.keys(v, "an expect step", slices.Concat([]string{"request", "requests"}, countKeys, outcomeKeys, []string{"oneOf"})...)
	if len(v.fields) == 0 {
		r.fail(v.at, "nothing is expected")
	}
	r.noteExpected(v)
	read := r.counts(v)
	name := r.text(v, "request")
	if name != "" {
		request = r.earlierPost(v.get("request").at, name)
	}
	hasOutcome := slices.ContainsFunc(outcomeKeys, func(key string) bool { return v.get(key) != nil })
	switch {
	case request == nil:
		for _, key := range outcomeKeys {
			r.needs(v, key, "request")
		}
	case hasOutcome || (name != "" && v.get("oneOf") == nil):
		read.requests = append(read.requests, requestExpectation{request, r.outcome(v)})
	}
	for _, f := range r.fields(v.get("requests"), `"requests"`) {
		read.requests = append(read.requests, requestExpectation{r.earlierPost(f.at, f.name), r.postOutcome(f.value)})
	}
	read.oneOf = alternatives(r, v, func(item *value) *expectation { return r.expectation(item, request) })
	return read
}

// earlierPost returns the post with a name, and leaves the judging of its outcome to the step that is being read.
func (r *reader) earlierPost(at place, name string) *post {
	found := r.named[name]
	if found == nil {
		r.fail(at, "no earlier post has `as: %s`", name)
		return nil
	}
	found.expectedLater = true
	return found
}

// counts reads the countKeys of a mapping.
func (r *reader) counts(v *value) *expectation {
	read := &expectation{
		at: v.at, tasks: r.bounds(v.get("tasks"), "tasks"), deadLetters: r.bounds(v.get("deadLetters"), "deadLetters"),
		incidents: r.bounds(v.get("incidents"), "incidents"), notifications: r.bounds(v.get("notifications"), "notifications"),
	}
	if instances := v.get("instances"); instances != nil && instances.kind == object {
		read.instanceCount = r.bounds(instances, "instances")
	} else if instances != nil {
		for _, item := range r.list(instances, `"instances"`) {
			read.instances = append(read.instances, r.instance(item))
		}
		read.instanceCount = &bounds{instances.at, len(read.instances), len(read.instances)}
	}
	for _, f := range r.fields(v.get("calls"), `"calls"`) {
		calls := callExpectation{field: f}
		if f.value.kind != list {
			calls.count = r.bounds(f.value, f.name)
		}
		read.calls = append(read.calls, calls)
	}
	return read
}

func (r *reader) instance(v *value) instanceExpectation {
	r.keys(v, "an instance", "process", "version", "state", "fault", "reason", "variables", "handlers", "held", "tokens")
	r.fields(v.get("tokens"), `"tokens"`)
	return instanceExpectation{
		process: r.scalar(v, "process"), state: r.scalar(v, "state", running, "completed", "faulted", "exited", "cancelled"),
		fault: r.scalar(v, "fault"), reason: r.scalar(v, "reason"), variables: r.fields(v.get("variables"), `"variables"`),
		handlers: r.bounds(v.get("handlers"), "handlers"), held: r.bounds(v.get("held"), "held"), tokens: v.get("tokens"),
		version: r.count(v.get("version"), "version", 1),
	}
}
