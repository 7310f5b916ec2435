package schemas

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

// section is an object of the settings file, where any mapping may be left empty.
func section(description string, keys properties) schema { return object(description, keys).orEmpty() }

func named(description string, value schema) schema { return byName(description, value).orEmpty() }

// several is a list of the settings file, which may be empty or be written as its one item.
func several(description string, item schema) schema {
	return either(description, list("", item).orEmpty(), item)
}

func secret(description string) schema {
	return matching(description+" Write env:NAME or file:PATH.", "^(env|file):")
}

func role() (s schema) {
	for _, name := range access.Roles() {
		s.Enum = append(s.Enum, string(name))
	}
	return s
}

func settingsFile() schema {
	return section("The settings of bpelrun serve.", with(with(flagKeys(), graphKeys()), properties{
		settings.TokensKey: several("The tokens that callers may present.", object("", properties{
			"name": text("The name of the token's user."), "secret": secret("The token itself."),
			"roles": several("What the token may do.", role()), "groups": several("The groups whose tasks it may work on.", text("")),
		})),
		settings.OIDCKey:     oidc(),
		settings.WebhooksKey: several("The receivers of events.", webhook()),
		settings.ProcessesKey: named("The settings of each process, by its name.", section("", properties{
			"search":             named("The expressions by whose values instances are found, by name.", text("")),
			"refuse-unknown-key": several("The operations whose messages are refused if no instance has their key.", text("")),
		})),
		"partners": named("The partners, by LINK or PROCESS/LINK.", section("", with(partnerKeys(), properties{
			"operations": named("For a JSON partner, the HTTP request of each operation.", operation()),
		}))),
	}))
}

// flagKeys are the keys that stand for flags, described by the flags' own help.
func flagKeys() properties {
	choices := map[string][]string{"dialect": known.Names(), "conflicts": {"standard", "strict"}, "log-format": {"text", "json"}}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	settings.Define(flags)
	keys := properties{}
	flags.VisitAll(func(f *pflag.Flag) {
		_, usage := pflag.UnquoteUsage(f)
		description := strings.ToUpper(usage[:1]) + usage[1:] + "."
		switch key := settings.FileKey(f.Name); {
		case key == "":
		case choices[key] != nil:
			keys[key] = choice(description, choices[key]...)
		case f.Value.Type() == "bool":
			keys[key] = boolean(description)
		case f.Value.Type() == "list":
			keys[key] = several(description, text(""))
		default:
			keys[key] = text(description)
		}
	})
	return keys
}

// graphKeys are the settings of jPDL and XPDL processes, which a scenario has too.
func graphKeys() properties {
	return properties{
		"bindings": named("What stands for each jPDL class or XPDL application.", section("", with(partnerKeys(), properties{
			"script": text("JavaScript to run."),
			"file":   text("The path of a file with the JavaScript."),
			"wait":   boolean("The token then waits for a signal."),
		}))),
		"users": named("The users that assignments know, by name.", section("", properties{
			"email":  text("The user's address."),
			"groups": either("The user's groups, as a list or with the user's role in each.", several("", text("")), named("", text("").orEmpty())),
		})),
		"groups":  named("The groups that assignments know, by name.", section("", properties{"type": text("The type of the group.")})),
		"objects": named("Values that expressions can read, by name.", anything("")),
		"calendar": section("The business calendar.", properties{
			"zone":     text("Its time zone, such as Europe/Berlin."),
			"hours":    named("The working hours, by day of the week.", text("")),
			"holidays": several("The days without working hours.", text("")),
		}),
	}
}

// requestKeys are those that a partner and a webhook share.
func requestKeys() properties {
	return properties{
		"bearer":  secret("A bearer token."),
		"basic":   section("Basic authentication.", properties{"user": text("The user."), "password": secret("The password.")}),
		"headers": named("Further HTTP headers, by name.", text("")),
		"ca":      text("The PEM file of the authorities to trust."),
	}
}

func partnerKeys() properties {
	return with(requestKeys(), properties{
		"address":  text("The http or https URL to call."),
		"timeout":  text("The time for one attempt, such as 90s."),
		"attempts": number("The number of attempts before a call is an incident.", 1),
		"pause":    text("The time before the second attempt, which then doubles."),
		"oauth2": section("The client credentials of OAuth2.", properties{
			"token-url": text("The URL that gives tokens."), "client-id": text("The id of the client."), "client-secret": secret("The client's secret."),
			"scopes": several("The scopes to ask for.", text("")), "audience": text("The audience to ask for."),
		}),
		"username-token": section("A UsernameToken of WS-Security.", properties{
			"user": text("The user."), "password": secret("The password."),
			"digest": boolean("Send a digest in place of the password."), "timestamp": boolean("Add a timestamp."),
		}),
		"certificate": section("The client's certificate.", properties{"cert": text("The PEM file of its chain."), "key": text("The PEM file of its key.")}),
		"proxy":       text("The http, https or socks5 URL of a proxy."),
		"mtom":        boolean("Send messages with MTOM."),
		"gzip":        boolean("Compress requests."),
	})
}

func operation() schema {
	return section("", properties{
		"method":       text("The HTTP method."),
		"path":         text("The path, after the partner's address."),
		"query":        several("The fields that go into the query.", text("")),
		"headers":      several("The fields that go into headers.", text("")),
		"body":         text("The field that is the body."),
		"content-type": text("The media type of the body."),
		"faults":       named("The fault that each HTTP status stands for.", text("")),
	})
}

func webhook() schema {
	return object("", with(requestKeys(), properties{
		"name":      text("The name of the webhook."),
		"url":       text("The URL to which events are posted."),
		"secret":    several("The secrets that sign each event.", secret("A secret.")),
		"events":    several("The types of event to send.", choice("", webhooks.Types...)),
		"processes": several("The processes whose events are sent.", text("")),
		"keep":      text("How long to keep an event that is not delivered, or forever."),
	}))
}

func oidc() schema {
	return section("Signing in with OpenID Connect.", properties{
		"issuer":         text("The URL of the provider."),
		"client-id":      text("The id of this server at the provider."),
		"client-secret":  secret("The secret that goes with the id."),
		"audience":       text("The audience of the tokens to accept. The default is the client-id."),
		"ca":             text("The PEM file of the authorities to trust."),
		"scopes":         several("The scopes to ask for. The default is profile and email.", text("")),
		"session-secret": secret("The secret that protects sessions. The default is the client-secret."),
		"session":        text("How long a session lasts, such as 12h."),
		"claims": section("The claims to read.", properties{
			"name": text("The claim with the user's name."), "roles": text("The claim with the roles."), "groups": text("The claim with the groups."),
		}),
		"roles": section("Who gets which roles.", properties{
			"everyone":    several("The roles of everyone who signs in.", role()),
			"from-roles":  named("The roles for each role at the provider.", several("", role())),
			"from-groups": named("The roles for each group at the provider.", several("", role())),
		}),
		"groups": named("The groups for each group at the provider.", several("", text(""))),
	})
}
