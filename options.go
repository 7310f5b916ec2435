package bpelrun

import (
	"encoding/xml"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

// Options are an engine's settings. The zero value is ready for use.
type Options struct {
	// Conflicts is stored with each process that is deployed from now on. The default is Standard.
	Conflicts Conflicts
	// Pedantic refuses a process that breaks any static rule, and not only one that has no defined meaning.
	Pedantic bool
	// CreateMissingTargets makes each copy create the elements of its target path that do not exist yet. Like
	// Conflicts, it is stored with each process that is deployed from now on.
	CreateMissingTargets bool
	// Dialect names the dialect of the BPEL processes that are deployed from now on, such as "ode", or "standard" for none.
	// By default it is recognised from the files of each. It is stored with the version.
	Dialect string
	// StopOnFault turns a BPEL fault that nothing would catch into an [Incident], before anything is terminated or
	// compensated. It applies to all versions, except where run:onFault says otherwise.
	StopOnFault bool
	// Processes has further settings for processes, by their names.
	Processes map[string]ProcessSettings

	// Addresses and Partners bind partner links to a SOAP URL or to Go. A key is "link" or "process/link".
	Addresses map[string]string
	Partners  map[string]Partner
	// Calls has the same keys, and "" for all partners. Each field comes from the narrowest key that sets it.
	Calls map[string]Calls
	// PartnerHosts is where a redirect, or an address that a process assigns, may lead besides the hosts that its
	// deployment and Addresses name. An entry is "host", "host:port" or "*.domain".
	PartnerHosts []string
	// Snippets bind run:go and the Java in BPEL processes to Go, by "name" or "process/name". So can Scripts, Addresses and
	// Partners. Each run:go that a deployed version uses must be bound, and each function be in Functions.
	Snippets  map[string]Snippet
	Functions map[xml.Name]Function

	// Bindings and Scripts bind the Java classes of jPDL processes, and the applications of XPDL ones, to Go and to
	// JavaScript. A name that must do I/O goes in Partners or Addresses instead. "mail" is the name that sends mail.
	Bindings map[string]Binding
	Scripts  map[string]string
	// Waiting lists bound names after which a token stays in its node, unless they take a transition.
	Waiting []string
	// Users and GroupTypes are what jPDL's assignment expressions search; a type is such as "hierarchy".
	Users      map[string]User
	GroupTypes map[string]string
	// Objects are values that the expressions of jPDL see by name, where no variable has that name.
	Objects  map[string]Data
	Calendar Calendar

	// Webhooks are told of tasks, incidents and the ends of instances.
	Webhooks []Webhook

	Retention Retention
	Limits    Limits
	// Paused opens the engine without running anything, until [Engine.Unpause]. Messages get [ErrBusy]. Queries, deploying
	// and operators' commands work, so an instance that does harm can be suspended or terminated first.
	Paused bool

	// BaseURL is where partners reach Handler. It goes into the endpoint references that processes give out.
	BaseURL string
	// Tokens are those that Handler accepts. Without any, and without Authenticate, it lets everyone do everything, but only under the Host names
	// localhost, an IP address, that of BaseURL, and Hosts, in which "*" stands for any.
	Tokens []Token
	Hosts  []string
	// Authenticate identifies the callers of Handler that have none of the Tokens.
	Authenticate Authenticator

	// Logger gets faults, incidents, operators' actions and the engine's own troubles. The default discards them.
	Logger *slog.Logger
	// Tracing, if set, gets a span for each message on Handler and each call to a partner's URL.
	Tracing trace.TracerProvider
}

// Conflicts says when two receives, or two open requests, of one instance conflict. If it is empty, a process of IBM's
// dialect gets Strict, and any other Standard.
type Conflicts string

const (
	// Standard tells them apart by partner link, operation, and correlation sets or message exchange.
	Standard Conflicts = "standard"
	// Strict tells them apart only by port type and operation, as IBM's Business Process Choreographer does.
	Strict Conflicts = "strict"
)

// ProcessSettings say of a process what its file could say too. Search has the expressions by whose values its instances
// are found, by name. RefuseUnknownKey lists the operations that refuse a message at once if no instance has its key.
type ProcessSettings = catalog.ProcessSettings

// Calls says how a partner is called. A call that has failed at every attempt becomes an [Incident].
type Calls = partner.Calls

// OAuth2 gets a partner's access tokens from a TokenURL, with a ClientID and a ClientSecret, for some Scopes and an Audience.
type OAuth2 = partner.OAuth2

// UsernameToken is the WS-Security header of the calls to a partner: a User and a Password, with a Digest or a Timestamp if wanted.
type UsernameToken = partner.UsernameToken

// User is a person whom an assignment expression or a mail can name.
type User = host.User

// Calendar says when business time passes. Its Zone is the local one by default. Its Hours map "monday" and the like to
// "9:00-12:00 & 12:30-17:00", which is the default for Monday to Friday; if any day is given, the others are free. Each of
// its Holidays is like "2026-12-25" or "2026-12-24/2026-12-31".
type Calendar = calendar.Settings

// Retention says how long things are kept. Zero means the default, and a negative value for ever. By default ended instances
// and dead letters are kept for 30 days, idempotency keys and held messages for 7, and 100,000 events of one instance.
type Retention = retention.Policy

// Limits bound what the engine takes. Zero means the default.
type Limits struct {
	// MessageBytes bounds a request's body and a partner's answer. The default is 16 MiB.
	MessageBytes int64
	// UploadBytes bounds an uploaded zip, both packed and unpacked. The default is 64 MiB.
	UploadBytes int64
	// Depth is how deep a message's elements may nest. The default is 200, and the most is 400.
	Depth int
	// Held bounds the messages that wait in one instance, and those that wait for any. The default is 100,000 each.
	Held int
	// Branches bounds the live handler instances and parallel branches of one instance. The default is 100,000.
	Branches int
	// Nodes bounds the XML nodes of a message or a partner's answer. The default is 2,000,000.
	Nodes int
	// Memory is the bytes that the engine shares among all that it parses, loads and computes at once. One message or
	// instance may have half. The default is 1 GiB, or two thirds of the limit of the process's cgroup if that is less.
	// The engine leaves the garbage collector alone; to bound the process, set GOMEMLIMIT a little above this.
	Memory int64
	// StepWork bounds the units of work in one step, each about the visit of one XML node. The default is 1,000,000,000.
	StepWork int64
	// StepMemory bounds the bytes of the data that one step makes. The default is half of Memory.
	StepMemory int64
	// Transfer is the time that a client has to send its request, and again to read the answer. The default is 1 minute.
	Transfer time.Duration
}

// Token lets a caller use Handler, as "Authorization: Bearer SECRET" or by basic authentication with its name.
// Its Name appears in tasks and in the history, and its Secret has at least 16 bytes. Its Roles say which routes it may
// use, and its Groups whose tasks it may work on.
type Token = access.Token

// Role is a set of routes. It is a string.
type Role = access.Role

// The values of Role.
const (
	RoleSend  = access.Send  // It sends messages.
	RoleTasks = access.Tasks // It works on the tasks that are for it.
	RoleRead  = access.Read  // It reads everything but backups.
	RoleAdmin = access.Admin // It does everything but complete the tasks of others.
	// RoleActFor lets it act for the user in the header Bpelrun-User. RoleAdmin does not include it.
	RoleActFor = access.ActFor
)
