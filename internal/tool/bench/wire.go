package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
)

// wire writes the messages of review and echo, and reads their replies. No text in them needs escaping.
type wire interface {
	review(id string) post
	verdict(id string, v verdict) post
	getResult(id string) post
	readResult(reply []byte) (reviewResult, error)
	echo(id string) post
	isEcho(reply []byte, want string) bool
}

func (c config) wire() wire {
	if c.soap {
		return soapWire{}
	}
	return jsonWire{}
}

type jsonWire struct{}

func (jsonWire) review(id string) post {
	body := `{"documentId":"` + id + `","document":"text","reviewer":["` + strings.Join(reviewers, `","`) + `"]}`
	return post{process: "Review", operation: "review", body: body}
}

func (jsonWire) verdict(id string, v verdict) post {
	body := fmt.Sprintf(`{"documentId":"%s","reviewer":"%s","accept":%t,"comment":"%s"}`, id, v.Reviewer, v.Accept, v.Comment)
	return post{process: "Review", operation: "submitReview", body: body}
}

func (jsonWire) getResult(id string) post {
	return post{process: "Review", operation: "getResult", body: `{"documentId":"` + id + `"}`, request: true}
}

func (jsonWire) readResult(reply []byte) (result reviewResult, err error) {
	err = json.Unmarshal(reply, &result)
	return result, err
}

func (jsonWire) echo(id string) post {
	return post{process: "Echo", operation: "start", body: `{"id":"` + id + `"}`, request: true}
}

func (jsonWire) isEcho(reply []byte, want string) bool {
	return strings.TrimSpace(string(reply)) == `{"id":"`+want+`"}`
}

// soapWire is SOAP 1.1, as document/literal.
type soapWire struct{}

const reviewNamespace = "urn:example:review"

func soapPost(process, operation, namespace, element, content string) post {
	body := `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><` + element + ` xmlns="` + namespace + `">` +
		content + `</` + element + `></s:Body></s:Envelope>`
	return post{process: process, operation: operation, body: body, soap: true}
}

func reviewPost(operation, id, rest string) post {
	return soapPost("Review", operation, reviewNamespace, operation, "<documentId>"+id+"</documentId>"+rest)
}

func (soapWire) review(id string) post {
	return reviewPost("review", id, "<document>text</document><reviewer>"+strings.Join(reviewers, "</reviewer><reviewer>")+"</reviewer>")
}

func (soapWire) verdict(id string, v verdict) post {
	return reviewPost("submitReview", id, fmt.Sprintf("<reviewer>%s</reviewer><accept>%t</accept><comment>%s</comment>", v.Reviewer, v.Accept, v.Comment))
}

func (soapWire) getResult(id string) post { return reviewPost("getResult", id, "") }

func (soapWire) readResult(reply []byte) (reviewResult, error) {
	var envelope struct {
		Result reviewResult `xml:"Body>result"`
	}
	err := xml.Unmarshal(reply, &envelope)
	return envelope.Result, err
}

func (soapWire) echo(id string) post {
	return soapPost("Echo", "start", "urn:t", "m", "<id>"+id+"</id>")
}

func (soapWire) isEcho(reply []byte, want string) bool {
	var envelope struct {
		ID string `xml:"Body>m>id"`
	}
	return xml.Unmarshal(reply, &envelope) == nil && envelope.ID == want
}
