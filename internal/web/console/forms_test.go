package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

func TestTaskThroughItsForm(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusNotFound)
	legal := bpelrun.Token{Name: "legal", Secret: "0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleTasks}}
	e := b.serve(bpelrun.Options{Tokens: []bpelrun.Token{legal}}, samples+"review-tasks")
	id := b.send(e, "review", bpelrun.Value(contract))
	b.open("/")
	b.fill("Token", legal.Secret)
	b.press(kb.Enter)
	b.sees("table", "legal")
	if inbox := b.text("table"); strings.Contains(inbox, "finance") {
		t.Errorf("the inbox has another's task: %s", inbox)
	}
	b.click("Review Supplier contract")
	b.sees(in("Details"), "documentId D-1")
	b.fill("comment", "Clause 7\nis fine")
	b.click("Start", "Complete")
	b.until("document.activeElement.closest('[data-field=accept]')") // it is required
	b.choose("accept", "true")
	b.picture("task")
	b.click("Complete")
	b.sees("main", "No open task")

	instance, err := e.Instance(t.Context(), id)
	b.must(err)
	result, err := instance.Variables["result"].JSON()
	b.must(err)
	if want := `{"reviewer":"legal","accept":true,"comment":"Clause 7\nis fine"}`; !strings.Contains(string(result), want) {
		t.Errorf("the result is %s, without %s", result, want)
	}
}

func TestReassignAndFailATask(t *testing.T) {
	b := newBrowser(t, http.StatusNotFound)
	e := b.serve(bpelrun.Options{}, samples+"review-tasks")
	id := b.send(e, "review", bpelrun.Value(review{"D-1", "Lease", []string{"legal"}}))
	b.open("/instances/" + id)
	b.click("Open the task", "Reassign…")
	b.fill("New owner", "finance")
	b.press(kb.Enter)
	b.sees("table", "finance")
	b.picture("tasks")
	b.click("Review Lease")
	b.sees(".facts", "Owner finance")
	b.offersNot("Release")
	b.click("Fail…")
	b.fill("Reason", "not & never")
	b.press(kb.Enter)
	b.sees("main", "No open task")
	b.open("/instances/" + id)
	b.sees(in("History"), "not & never")
}

func TestPostThroughAForm(t *testing.T) {
	b := newBrowser(t, http.StatusBadRequest)
	b.serve(bpelrun.Options{}, "testdata/claim")
	b.open("/processes/Claim")
	b.click("Post echo")
	b.choose("currency", "CHF")
	b.fill("number", "9007199254740993")
	b.choose("Kind of payee", "Firm")
	b.fill("vat", "DE1")
	b.fill("amount", "-1")
	b.click("Add item")
	b.fill("amount", "0.10")
	b.click("surcharge")
	b.fill("amount", "12345678901234567890.5")
	b.choose("One of phone, mail", "phone")
	b.fill("phone", "not sent")
	b.choose("One of phone, mail", "mail")
	b.fill("mail", "a@example.org")
	b.sees("dialog", "amount above 0")
	b.click("Post")
	b.sees("dialog .problem", "amount")
	b.click("Remove item 1")
	b.picture("form")

	// The form's content goes to JSON and back, unless some of it would be lost.
	b.click("JSON")
	text := evaluate[string](b, "find.control('echo as JSON').value")
	b.fill("echo as JSON", strings.Replace(text, `"mail"`, `"fax"`, 1))
	b.click("Form")
	b.sees("dialog .problem", "no place for $.fax")
	b.fill("echo as JSON", strings.Replace(text, "DE1", "DE2", 1))
	b.click("Form", "Post")
	b.sees("dialog .success", "replied")
	const want = `{"@currency":"CHF","number":9007199254740993,"paid":null,"payee":{"@xsi:type":"Firm","@vat":"DE2"},` +
		`"item":[{"amount":0.10,"surcharge":{"amount":12345678901234567890.5}}],"phone":[],"mail":"a@example.org"}`
	if got := strings.ReplaceAll(b.text("dialog pre"), " ", ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPostXMLWithAnIdempotencyKey(t *testing.T) {
	b := newBrowser(t, http.StatusUnprocessableEntity)
	b.serve(bpelrun.Options{}, samples+"review")
	const message = `<?xml version="1.0" encoding="ISO-8859-1"?>
		<review xmlns="urn:example:review"><documentId>Größe</documentId><document/></review>`
	b.open("/processes/Review")
	b.click("Post review", "XML", "Idempotency key")
	b.fill("review as XML", message)
	b.fill("A message that is posted again with the same key counts once", "k")
	b.click("Post")
	b.sees("dialog .success", "delivered")
	id := b.text("dialog a")
	b.fill("review as XML", strings.Replace(message, "Größe", "other", 1))
	b.click("Post")
	b.sees("dialog .problem", "message")
	b.open("/instances/" + id)
	b.sees(".facts", "Größe")
}

func TestFormKeepsWhatItIsGiven(t *testing.T) {
	b := newBrowser(t)
	b.serve(bpelrun.Options{})
	b.open("/")
	const roundTrip = `Promise.all([import("./console/forms/schema.js"), import("./console/lib/json.js")])
		.then(([{ schemaForm }, { parse }]) => JSON.stringify(schemaForm("x", parse(%s), parse(%s)).value()))
		.catch((error) => error.message)`
	for _, c := range []struct{ schema, value, want string }{
		{schema: `{"enum":["red",2,1.50]}`, value: `1.50`},
		{schema: `{"enum":["red"]}`, value: `"blue"`, want: "It has no place for $."},
		{schema: `{"type":["number","string"]}`, value: `"-INF"`},
		{schema: `{}`, value: `{"a":[1.0]}`},
		{schema: `{"type":"object","properties":{"constructor":{"type":"string"},"__proto__":{"type":"string"}}}`, value: `{"__proto__":""}`},
		{schema: `{"type":"object","properties":{"a":{"type":"integer","default":7},"b":{"const":"c"}},"required":["a","b"]}`, value: `{}`, want: `{"a":7,"b":"c"}`},
		{schema: `{"anyOf":[{"type":"object","properties":{"a":{"type":"string"}}},{"type":"null"}]}`, value: `null`},
		{schema: `{"type":"object","properties":{"a":{"type":["object","null"]}}}`, value: `{"a":null}`},
		{schema: `{"type":"array","items":{"$ref":"#"}}`, value: `[[],[[]]]`},
		{schema: `{"type":"object","properties":{"a":{"type":"array"},"b":{"type":"string"}},"allOf":[{"anyOf":[` +
			`{"properties":{"b":{"not":{}}}},{"properties":{"a":{"maxItems":0}}}]}]}`, value: `{"a":[],"b":"x"}`, want: `{"b":"x"}`},
		{schema: `{"type":"object"}`, value: `7`, want: "It has no place for $."},
	} {
		if c.want == "" {
			c.want = c.value
		}
		if got := evaluate[string](b, roundTrip, c.schema, c.value); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.value, c.schema, got, c.want)
		}
	}
}
