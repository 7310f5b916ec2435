package server

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/metrics"
)

func (s *server) routes() []*route {
	var (
		cursor   = text.parameter("cursor", "Where the page begins: the field next of the page before.")
		limit    = integers(1, queries.MaxPage).parameter("limit", "The size of the page; 100 by default, and at most 1,000.")
		process  = text.parameter("process", "Only those of this process.")
		instance = text.parameter("instance", "Only those of this instance.")
		version  = integers(1, 0).parameter("version", "The version; by default the one that starts instances.")
		handler  = integers(0, 0).parameter("handler", "The handler instance or branch that sees the variable; the main line by default.")
		user     = text.parameter("user", "Who acts, on a server without tokens. With tokens it is the token's name.")
		key      = parameter{name: keyHeader, description: "A repeat with this key gets the first answer.", kind: text, header: true}
		to       = integers(1, 0).parameter("to", "The version to move to; by default the one that starts instances.")
		dryRun   = boolean.parameter("dryRun", "With true, it only says what it would do.")
		total    = boolean.parameter("total", "With true, the answer also says how long the whole list is. It counts up to 10,000.")
		keyValue = text.parameter("key", "Only those with this correlation value.")
		keyStart = text.parameter("keyPrefix", "Only those with a correlation value that begins with this text.")
		filters  = []parameter{
			process,
			integers(1, 0).parameter("version", "Only those of this version."),
			text.parameter("state", "Only those that are running, suspended, completed, faulted, exited, terminated or cancelled, or that have an open incident."),
			keyValue,
			keyStart,
			text.parameter("search", "Only those with this search value, written as NAME=VALUE, NAME=PREFIX* or without the name."),
			text.parameter("fault", "Only those that have ended with this fault, by its local name or as {namespace}name."),
			text.parameter("waitsAt", "Only those that wait in the activity, scope or graph node of this name."),
			dateTime.parameter("since", "The earliest start, in RFC 3339."),
			dateTime.parameter("until", "The latest start, in RFC 3339."),
		}
	)
	return []*route{
		newRoute("GET /healthz", public, "checkHealth", "Succeeds while the server runs.", custom(s.healthy, ok(textMedia))),
		newRoute("GET /readyz", public, "checkReadiness", "Succeeds if the engine runs, is not paused, and its store takes commits.", custom(s.ready, ok(textMedia))),
		newRoute("GET /openapi.json", public, "getOpenAPI", "The description of this API, as OpenAPI 3.1.", custom(s.openAPI, ok(jsonMedia))),
		newRoute("GET /metrics", read, "getMetrics", "Metrics for Prometheus.", custom(fromHTTP(metrics.Handler(s.engine.Metrics())), ok(textMedia))),
		newRoute("GET /v1/me", anyToken, "getIdentity", "The caller's name, roles and groups.", returnsJSON(s.me)),

		newRoute("POST /v1/processes/{process}/operations/{operation}", send, "sendMessage",
			"Takes a message as JSON or XML. A request gets its reply, and a one-way message a receipt. The description of the process has the operation's schema.",
			custom(s.message, ok(jsonMedia), ok(xmlMedia), answer{http.StatusAccepted, jsonMedia, reflect.TypeFor[api.Receipt]()}),
			text.parameter("partnerLink", "Needed if several links offer the operation."),
			text.parameter("instance", "The instance that the message is meant for. If that neither takes nor holds it, the answer is 409."),
			integers(1, 0).parameter("version", "The version that the message is meant for. If it would reach or start no instance of that, the answer is 409."), key).accepting(jsonMedia, xmlMedia).offeredAs(api.OnOperation, "send"),
		newRoute("POST /v1/processes/{process}/operations/{operation}/convert", send|read, "convertMessage", "Gives a message as both JSON and XML, and sends nothing.",
			returnsJSON(s.converter(s.messageShape)), text.parameter("partnerLink", "Needed if several links offer the operation.")).accepting(jsonMedia, xmlMedia),
		newRoute("POST "+soapPath, send, "sendSOAP", "Takes a message as SOAP 1.1 or 1.2, as does the path of the link's soap:address.",
			custom(s.soap, ok(soapMedia), ok(soap12Media), answer{status: http.StatusAccepted},
				answer{status: http.StatusBadRequest, media: soap12Media}, answer{http.StatusBadRequest, problemMedia, reflect.TypeFor[api.Problem]()},
				answer{status: http.StatusInternalServerError, media: soapMedia}, answer{status: http.StatusInternalServerError, media: soap12Media},
				ok(mtomMedia), answer{status: http.StatusBadRequest, media: mtomMedia}, answer{status: http.StatusInternalServerError, media: mtomMedia}),
			key).accepting(soapMedia, soap12Media, mtomMedia),
		newRoute("GET "+soapPath, send|read, "getWSDL", "The partner link's WSDL, which is also served at the path of its soap:address.", custom(s.wsdl, ok(soapMedia)),
			text.parameter("wsdl", "Empty for the link's own WSDL, or the path of a WSDL file that it imports."), text.parameter("xsd", "The path of a schema that it imports.")),

		newRoute("GET /v1/processes", send|read, "listProcesses", "The active or retired version of each process, with an example and a JSON Schema for each operation.", returnsJSON(s.processes),
			boolean.parameter("all", "With true, every version.")),
		newRoute("GET /v1/processes/{process}", send|read, "getProcess", "A process, with an example and a JSON Schema for each operation.", returnsJSON(s.process), version),
		newRoute("GET /v1/processes/{process}/diagram", read, "getDiagram", "A diagram of the process, as SVG.", custom(s.diagram, ok(svgMedia)), version),
		newRoute("GET /v1/processes/{process}/times", read, "getTimes", "Waiting and working time by activity.", returnsJSON(s.times), version,
			integers(1, 0).parameter("instances", "How many of the latest instances count; 200 by default.")),
		newRoute("POST /v1/processes/{process}/retire", admin, "retireProcess", "Lets the process start no more instances. Those that run go on.", noContent(s.retire)).changing(api.OnProcess, "retire"),
		newRoute("POST /v1/processes/{process}/activate", admin, "activateProcess", "Lets a process start instances, even if it was retired.", noContent(s.activate),
			integers(1, 0).parameter("version", "The version that is to start them from now on. By default it stays the same.")).changing(api.OnProcess, "activate"),
		newRoute("DELETE /v1/processes/{process}/versions/{version}", admin, "removeVersion", "Removes a version that is not active, has no instances, running or ended, and is no other version's sub-process.", noContent(s.remove)).changing(api.OnProcess, "remove"),
		newRoute("GET /v1/deployments", read, "listDeployments", "Every version of every process.", returnsJSON(s.deployments)),
		newRoute("POST /v1/deployments", admin, "deploy", "Deploys all processes of the zip in the body, or none.", returnsJSON(s.deploy),
			text.parameter("dialect", "The dialect of its BPEL processes, or standard for none. By default it is the server's, or is recognised.")).accepting(zipMedia).offeredAs(api.OnServer, "deploy"),

		newRoute("GET /v1/instances", read, "listInstances", "Instances, newest first.", returnsJSON(s.instances), slices.Concat(filters, []parameter{cursor, limit, total})...),
		newRoute("GET /v1/events", read, "exportEvents", "The event log of instances, newest instance first, for analysis tools.", custom(s.export, ok("text/csv"), ok(xmlMedia)),
			slices.Concat(filters, []parameter{instance, text.parameter("format", "csv, which is the default, xes or bpaf.")})...),
		newRoute("GET /v1/instances/{id}", read, "getInstance", "An instance with its variables, waits, incidents, held messages, and a page of its handler instances.", ofInstance(s, s.instance), cursor, limit, ifNoneMatch,
			boolean.parameter("brief", "With true, a long variable has only its beginning.")),
		newRoute("GET /v1/instances/{id}/history", read, "listEvents", "An instance's events, oldest first.", ofInstance(s, s.history), cursor, limit, ifNoneMatch),
		newRoute("GET /v1/instances/{id}/lanes", read, "listLanes", "An instance's history by handler instance, the main line first.", ofInstance(s, s.lanes), cursor, limit, ifNoneMatch,
			text.parameter("state", "Only those that are live, or that have an open incident."),
			text.parameter("key", "Only those with this text in their correlation key or their name.")),
		newRoute("GET /v1/instances/{id}/waits", read, "listWaits", "What an instance waits for, grouped by activity over all its handler instances. Each group has a page of its waits.", ofInstance(s, s.waits), cursor, limit, ifNoneMatch,
			text.parameter("group", "Only the group with this id.")),
		newRoute("POST /v1/instances/{id}/signal", send, "signalToken", "Makes a token of a jPDL or XPDL instance leave its node. The body, if any, is an object of variables to set first.",
			noContent(s.signal), text.parameter("token", "The token's path; the root token by default."), text.parameter("transition", "The transition, or in XPDL the signal. Without it the token takes the default transition."), user).accepting(jsonMedia).changing(api.OnWait, "signal"),
		newRoute("POST /v1/instances/{id}/suspend", admin, "suspendInstance", "Lets an instance take no step until it is resumed.", noContent(byOperator(s.operator.Suspend))).changing(api.OnInstance, "suspend"),
		newRoute("POST /v1/instances/{id}/resume", admin, "resumeInstance", "Lets a suspended instance go on.", noContent(byOperator(s.operator.Resume))).changing(api.OnInstance, "resume"),
		newRoute("POST /v1/instances/{id}/move", admin, "moveInstance", "Moves a running instance to another version. The body, if any, is the plan. A move that is blocked gets 409 with the report, unless it is a dry run.",
			returnsJSON(s.move), to, dryRun).acceptingJSON(reflect.TypeFor[move.Plan]()).offeredAs(api.OnInstance, "move").
			takingRevision("The revision in the report of a dry run. If the move would now go otherwise, the answer is 409."),
		newRoute("POST /v1/instances/{id}/cancel", admin, "cancelInstance", "Begins to end an instance in order: its termination and compensation handlers run.", noContent(byOperator(s.operator.Cancel))).changing(api.OnInstance, "cancel"),
		newRoute("POST /v1/instances/{id}/terminate", admin, "terminateInstance", "Ends an instance at once, without running its handlers.", noContent(byOperator(s.operator.Terminate))).changing(api.OnInstance, "terminate"),
		newRoute("POST /v1/instances/{id}/reindex", admin, "reindexInstance", "Gives a running instance the values of searches that have been added to the settings.", noContent(byOperator(s.operator.Reindex))),
		newRoute("DELETE /v1/instances/{id}", admin, "deleteInstance", "Deletes an instance that has ended, with its history and keys.", noContent(s.deleteInstance)).changing(api.OnInstance, "delete"),
		newRoute("POST /v1/instances/{id}/variables/{name}/convert", read, "convertVariable", "Gives a value for a variable as both JSON and XML, and sets nothing.",
			returnsJSON(s.converter(s.variableShape)), handler).accepting(jsonMedia, xmlMedia),
		newRoute("GET /v1/instances/{id}/variables/{name}", read, "getVariable", "A variable, as JSON and as XML.", returnsJSON(s.variable), handler),
		newRoute("PUT /v1/instances/{id}/variables/{name}", admin, "setVariable", "Sets a variable to the body, which is JSON or XML.", noContent(s.setVariable), handler).accepting(jsonMedia, xmlMedia).changing(api.OnVariable, "set"),

		newRoute("GET /v1/bulk/{action}", read, "selectForBulk", "The instances that match the filters and need an action, which is move, suspend, resume, cancel, terminate, delete or reindex.",
			returnsJSON(s.selectForBulk), slices.Concat(filters, []parameter{to, cursor, limit})...),
		newRoute("POST /v1/bulk/{action}", admin, "applyInBulk", "Applies an action to those of up to 1,000 instances that still match the filters and need it, and gives the outcome for each.",
			returnsJSON(s.applyInBulk), slices.Concat(filters, []parameter{to, dryRun})...).acceptingJSON(reflect.TypeFor[api.BulkRequest]()).offeredAs(api.OnServer, "bulk"),

		newRoute("POST /v1/timers/{id}/set", admin, "setTimer", "Changes when a timer is due. An instance's waits have the ids of its timers.", noContent(s.setTimer),
			dateTime.parameter("due", "The new time, in RFC 3339.")).changing(api.OnWait, "set"),
		newRoute("POST /v1/timers/{id}/fire", admin, "fireTimer", "Fires a timer now.", noContent(s.fireTimer)).changing(api.OnWait, "fire"),

		newRoute("GET /v1/incidents", read, "listIncidents", "Open incidents: failures that wait for an operator.", returnsJSON(s.incidents), process, instance,
			text.parameter("partner", "Only those of this partner link or binding."), text.parameter("cause", "Only those whose cause contains this text, in any case."), cursor, limit, total),
		newRoute("POST /v1/incidents/{id}/retry", admin, "retryIncident", "Repeats the call, action or activity that failed, or lets an instance in quarantine run again.", noContent(s.resolve(commands.Retry))).changing(api.OnIncident, "retry"),
		newRoute("POST /v1/incidents/{id}/fault", admin, "faultIncident", "Throws the failure for the process to handle: the fault at which it stopped, or for a call partnerFailure.", noContent(s.resolve(commands.Throw))).changing(api.OnIncident, "fault"),
		newRoute("POST /v1/incidents/{id}/skip", admin, "skipIncident", "Lets the process go on without what failed.", noContent(s.resolve(commands.Skip))).changing(api.OnIncident, "skip"),

		newRoute("GET /v1/webhooks", read, "listWebhooks", "The webhooks, each with the events that wait for it and its last error.", returnsJSON(s.webhooks)),

		newRoute("GET /v1/messages", read, "listMessages", "Held messages and dead letters.", returnsJSON(s.messages), process, instance,
			text.parameter("state", "Only those that are held, or only those that are dead."), keyValue, keyStart, cursor, limit, total),
		newRoute("GET /v1/messages/{id}", read, "getMessage", "A held message or a dead letter, with its body.", returnsJSON(s.heldMessage)),
		newRoute("POST /v1/messages/{id}/resend", admin, "resendMessage", "Sends a dead letter again.", returnsJSON(s.resend)).changing(api.OnMessage, "resend"),
		newRoute("DELETE /v1/messages/{id}", admin, "dropMessage", "Drops a held message or a dead letter.", noContent(byOperator(s.operator.Drop))).changing(api.OnMessage, "drop"),

		newRoute("GET /v1/tasks", tasks|read, "listTasks", "Open tasks. Without the role read, only those that are for the caller.", returnsJSON(s.tasks), process, instance,
			text.parameter("owner", "Only those of this owner."), text.parameter("group", "Only those that are offered to this group."),
			boolean.parameter("mine", "With true, only those that are for the caller's token."),
			boolean.parameter("notifications", "With true, notifications in place of tasks."), cursor, limit, total),
		newRoute("GET /v1/tasks/{id}", tasks|read, "getTask", "An open task or a notification, with its input and an example of its output.", returnsJSON(s.task)),
		newRoute("POST /v1/tasks/{id}/convert", tasks|read, "convertOutput", "Gives an output for a task as both JSON and XML, and leaves the task open.",
			returnsJSON(s.converter(s.outputShape))).accepting(jsonMedia, xmlMedia),
		newRoute("POST /v1/tasks/{id}/claim", tasks, "claimTask", "Makes the user the task's owner.", noContent(s.act(commands.Claim)), user).changing(api.OnTask, "claim"),
		newRoute("POST /v1/tasks/{id}/start", tasks, "startTask", "Makes the user the task's owner, and notes that the work has begun.", noContent(s.act(commands.Start)), user).changing(api.OnTask, "start"),
		newRoute("POST /v1/tasks/{id}/release", tasks, "releaseTask", "Leaves the task without an owner.", noContent(s.act(commands.Release)), user).changing(api.OnTask, "release"),
		newRoute("POST /v1/tasks/{id}/reassign", tasks, "reassignTask", "Gives the task another owner.", noContent(s.act(commands.Reassign)), user, text.parameter("to", "The new owner.")).changing(api.OnTask, "reassign"),
		newRoute("GET /v1/tasks/{id}/candidates", tasks, "listCandidates", "The users whom the server knows, and to whom the caller may reassign the task.", returnsJSON(s.candidates)),
		newRoute("POST /v1/tasks/{id}/complete", tasks, "completeTask", "Ends the task with the body as its output, in JSON or XML.", noContent(s.act(commands.Complete)), user).accepting(jsonMedia, xmlMedia).changing(api.OnTask, "complete"),
		newRoute("POST /v1/tasks/{id}/fail", tasks, "failTask", "Gives the task up, which throws taskFailed in the process.", noContent(s.act(commands.Fail)), user, text.parameter("reason", "The fault's reason.")).changing(api.OnTask, "fail"),
		newRoute("POST /v1/tasks/{id}/skip", tasks, "skipTask", "Ends a task that allows it without an output.", noContent(s.act(commands.SkipTask)), user).changing(api.OnTask, "skip"),
		newRoute("POST /v1/tasks/{id}/dismiss", tasks, "dismissNotification", "Hides a notification from the user, or without a user from all.", noContent(s.act(commands.Dismiss)), user).offeredAs(api.OnTask, "dismiss"),

		newRoute("GET /v1/backup", admin, "backUp", "Downloads the store's file as it is at one moment. A download that is shorter than its Content-Length has failed.", custom(s.backup, ok(bytesMedia))).offeredAs(api.OnServer, "backup"),
		newRoute("POST /v1/compaction", admin, "compact", "Gives the unused space in the store's file back to the file system.", returnsJSON(s.compact)).offeredAs(api.OnServer, "compact"),
		newRoute("GET /v1/profiles/{profile}", admin, "getProfile", "A profile of the server for go tool pprof: cpu, mutex, heap, allocs or goroutine.", custom(s.profile, ok(bytesMedia)),
			integers(1, mostProfileSeconds).parameter("seconds", "How long cpu and mutex are sampled; 10 by default, and at most 600.")),
	}
}
