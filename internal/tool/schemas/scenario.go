package schemas

import (
	"maps"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
)

func with(base, more properties) properties {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func scenarioFile() schema {
	steps := list("The steps. After each, the engine runs until it has nothing left to do.", defined("step"))
	steps.MinItems = 1
	file := object("A test of a process, for bpelrun run and bpelrun explore.", with(graphKeys(), properties{
		"description":          text("One line about the scenario."),
		"deploy":               list("The files, folders or zips to deploy at the start. The default is the scenario's folder.", text("")),
		"dialect":              choice("The dialect of the BPEL processes, in place of recognising it.", known.Names()...),
		"conflicts":            choice("The conflict mode. With both, the scenario is played once in each.", "standard", "strict", "both"),
		"createMissingTargets": boolean("Let a copy create the elements of its target path that do not exist yet."),
		"timerStarts":          boolean("Let XPDL's timer start events start their processes. The default is true only if no step is a post."),
		"stopOnFault":          boolean("Open an incident for a BPEL fault that nothing would catch."),
		"settings":             text("The path of a settings file, of which only the keys for jPDL and XPDL are read."),
		"partners":             byName("The mocks: a list of rules for each LINK.OPERATION.", list("The first rule that matches a call answers it.", rule())),
		"invariants":           list("What must hold after every step, and after every commit of the engine.", defined("invariant")),
		"steps":                steps,
	}), "steps")
	file.Definitions = properties{"step": step(), "outcome": outcome(), "attempt": attempt(), "expectation": expectation(), "invariant": invariant()}
	return file
}

func duration(description string) schema {
	return matching(description+" It is an xsd:duration, such as PT30M or P7D.", `^P[0-9YMDTHS.]+$`)
}

func rule() schema {
	return object("A rule of a mock.", properties{
		"when":   anything("The rule applies only to calls whose body matches."),
		"times":  number("The rule is used up after so many calls.", 1),
		"after":  duration("The time after which the mock answers."),
		"reply":  anything("The reply, in the JSON form."),
		"xml":    text("The reply, as XML."),
		"fault":  text("The name of the fault with which the mock answers."),
		"data":   anything("The data of the fault."),
		"fail":   text("The attempt fails in transport, with this cause."),
		"silent": boolean("The mock never answers."),
	})
}

func step() schema {
	of := func(key string, value schema, more properties) schema {
		return object(value.Description, with(properties{key: value}, more), key)
	}
	expect := defined("attempt")
	instance := number("The instance, counting from 1. It is needed if several are running.", 1)
	handler := number("The handler instance or branch that the trace shows as #N.", 1)
	user := text("The user who acts.")
	planEntries := func(description string) schema { return byName(description, text("").orEmpty()).orEmpty() }
	return either("A step of the scenario.",
		of("post", text("Sends a message to this operation."), properties{
			"process":     text("The process, if the operation alone is ambiguous."),
			"partnerLink": text("The partner link, if the operation alone is ambiguous."),
			"body":        anything("The message, in the JSON form."),
			"xml":         text("The message, as XML."),
			"key":         text("An idempotency key."),
			"as":          text("A name for the message, for a later expect step."),
			"expect":      defined("outcome"),
		}),
		of("wait", duration("Lets this much time pass."), nil),
		of("restart", duration("Stops the engine, and starts it after this much downtime."), nil),
		of("task", object("Selects exactly one open task, and acts on it.", properties{
			"name": text("The task's name."), "owner": text("Its owner."), "group": text("A group to which it is offered."),
			"title": text("Its title."), "input": anything("What its input matches."),
		}), properties{
			"complete": anything("Completes the task with this output."),
			"claim":    boolean("Claims the task."),
			"start":    boolean("Starts the task."),
			"release":  boolean("Releases the task."),
			"reassign": text("Gives the task to this user."),
			"fail":     text("Fails the task for this reason."),
			"skip":     boolean("Skips the task."),
			"dismiss":  boolean("Selects a notification in place of a task, and dismisses it."),
			"user":     user, "expect": expect,
		}),
		of("signal", matching("Moves the token with this path on. The root token is /.", "^/"), properties{
			"transition": text("The transition to take."),
			"variables":  byName("The variables to set first.", anything("")),
			"instance":   instance, "user": user, "expect": expect,
		}),
		of("together", list("Makes posts, signals, task steps and the end of one wait happen at the same moment.", defined("step")), nil),
		of("deploy", text("Deploys this file, folder or zip as a new version."), nil),
		of("move", text("Moves every running instance of this process to another version."), properties{
			"to": number("The version. The default is the newest.", 1),
			"plan": either("The plan of the move, or the path of its file.", text(""), object("", properties{
				"pairs":   planEntries("For an activity of the old version, the one of the new version that it becomes."),
				"answers": planEntries("For the id of each question of the move, one of its choices."),
			})),
			"expect": expect,
		}),
		of("set", text("Gives this variable a value."), properties{
			"value": anything("The value, in the JSON form."), "xml": text("The value, as XML."),
			"instance": instance, "handler": handler, "expect": expect,
		}),
		of("resolve", choice("Resolves every open incident in this way.", "retry", "skip", "fault"), properties{"instance": instance, "handler": handler, "expect": expect}),
		of("cancel", number("Cancels this instance, counting from 1.", 1), properties{"expect": expect}),
		of("expect", defined("expectation"), nil),
	)
}

func oneOf(definition string) schema {
	alternatives := list("Alternatives, of which at least one must hold.", defined(definition))
	alternatives.MinItems = 1
	return alternatives
}

func outcomeKeys() properties {
	return properties{
		"status":  choice("The status of a one-way message.", "delivered", "held", "dead-letter"),
		"reply":   anything("What the reply matches. It may have more fields."),
		"fault":   text("The name of the fault that is the answer."),
		"data":    anything("What the fault's data matches."),
		"reason":  text("A part of the fault's reason."),
		"open":    boolean("The request has no answer yet."),
		"refused": text("A part of the error with which the message was refused."),
	}
}

func outcome() schema {
	return object("How the message is expected to end.", with(outcomeKeys(), properties{"oneOf": oneOf("outcome")}))
}

func attempt() schema {
	return object("Whether the step is expected to be done or refused.", properties{
		"refused": text("A part of the error with which the step is refused."),
		"status":  choice("The step is done.", "done"),
		"oneOf":   oneOf("attempt"),
	})
}

func bounds(description string) schema {
	return object(description, properties{"atLeast": number("The least number.", 0), "atMost": number("The greatest number.", 0)})
}

func count(description string) schema { return either(description, number("", 0), bounds("")) }

func countKeys() properties {
	return properties{
		"calls":         byName("For each LINK.OPERATION, the number of its mock's calls or their bodies.", either("", count(""), list("", anything("")))),
		"tasks":         count("The number of open tasks."),
		"notifications": count("The number of notifications."),
		"incidents":     count("The number of open incidents."),
		"deadLetters":   count("The number of dead letters."),
		"instances":     bounds("Bounds for the number of instances, running or ended."),
	}
}

func expectation() schema {
	instance := object("What is expected of an instance.", properties{
		"process":   text("Its process."),
		"version":   number("The version that it is on.", 1),
		"state":     choice("Its state.", "running", "completed", "faulted", "exited", "cancelled"),
		"fault":     text("The name of the fault that ended it."),
		"reason":    text("A part of that fault's reason."),
		"variables": byName("What the variables on its main line match.", anything("")),
		"handlers":  count("The number of its live handler instances and branches."),
		"held":      count("The number of messages that are held for it."),
		"tokens":    byName("The graph node of every live token, by the token's path.", text("")),
	})
	return object("Checks the engine's state.", with(with(countKeys(), outcomeKeys()), properties{
		"request":   text("The name of a post, whose outcome stands beside this key or in the alternatives."),
		"requests":  byName("The outcomes of several posts, by their names.", defined("outcome")),
		"instances": either("An entry for every instance, oldest first, or bounds for their number.", list("", instance), bounds("")),
		"oneOf":     oneOf("expectation"),
	}))
}

func invariant() schema {
	return object("What must hold in every state.", with(countKeys(), properties{
		"description": text("The rule in words, which a failure shows."),
		"process":     text("The process of always and never. It is needed if there are several."),
		"always":      text("An expression in the process's language that must be true in each instance."),
		"never":       text("An expression in the process's language that must be false in each instance."),
		"oneOf":       oneOf("invariant"),
	}))
}
