// Package webhook is the receiver of events that posts them to a URL, as CloudEvents with the signature of Standard Webhooks.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/net/http/httpguts"

	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
)

const (
	shortestKey     = 24 // in bytes, as Standard Webhooks asks
	idleConnections = 32
	// The body of an answer is read only so that its connection can be used again. These bound what that may cost.
	longestBody = 64 << 10
	bodyTimeout = time.Second
)

// Endpoint is a URL that gets events.
type Endpoint struct {
	url     *url.URL
	header  http.Header
	signers []*standardwebhooks.Webhook
	// It is no http.Client, which would follow redirects and put the whole URL into its errors.
	transport *http.Transport
	isClosed  atomic.Bool
}

// New checks the settings of an endpoint. Its errors continue a sentence about the webhook, and repeat no setting's value.
func New(address string, secrets []string, header http.Header, roots *x509.CertPool) (*Endpoint, error) {
	e := &Endpoint{url: httpurl.Parse(address), header: http.Header{}}
	switch {
	case e.url == nil:
		return nil, errors.New("needs an http or https URL")
	case e.url.User != nil:
		return nil, errors.New("must have no user or password in its URL; give them in the header Authorization")
	case len(secrets) == 0:
		return nil, errors.New("needs a secret; 'openssl rand -base64 32' makes one")
	}
	for _, secret := range secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil || len(key) < shortestKey {
			return nil, fmt.Errorf("needs secrets that are at least %d bytes in base64; 'openssl rand -base64 32' makes one", shortestKey)
		}
		signer, _ := standardwebhooks.NewWebhookRaw(key) // It refuses only an empty key.
		e.signers = append(e.signers, signer)
	}
	for name, values := range header {
		switch strings.ToLower(name) {
		case "content-type", "content-length", "host", "idempotency-key", "webhook-id", "webhook-timestamp", "webhook-signature":
			return nil, fmt.Errorf("cannot have the header %s, which bpelrun sets itself", name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("has the header %q, whose name is not valid or whose value is not one line", name)
			}
			e.header.Add(name, value)
		}
	}
	e.transport = &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots},
		MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: 10 * time.Second,
	}
	return e, nil
}

// Close closes the idle connections now, and each of the others when its attempt ends.
func (e *Endpoint) Close() {
	e.isClosed.Store(true)
	e.transport.CloseIdleConnections()
}

// keepNothingIfClosed follows each attempt, because any new request makes a transport keep its connections again.
func (e *Endpoint) keepNothingIfClosed() {
	if e.isClosed.Load() {
		e.transport.CloseIdleConnections()
	}
}

// Post makes one attempt. Its errors name only the host, since the path of a webhook's URL is often a secret.
func (e *Endpoint) Post(ctx context.Context, event webhooks.Event) error {
	request, err := e.newRequest(ctx, event)
	if err != nil {
		return err
	}
	defer e.keepNothingIfClosed()
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s: %w", e.url.Host, err)
	}
	defer response.Body.Close()
	// The context would not do for this: after the status 101, its end no longer interrupts a read.
	giveUp := time.AfterFunc(bodyTimeout, func() { _ = response.Body.Close() })
	defer giveUp.Stop()
	_, _ = io.CopyN(io.Discard, response.Body, longestBody)
	answer := outbound.Response{Code: response.StatusCode, Header: response.Header, Address: e.url.Host}
	if answer.Succeeded() {
		return nil
	}
	return answer.StatusError("")
}

func (e *Endpoint) newRequest(ctx context.Context, event webhooks.Event) (*http.Request, error) {
	body, err := json.Marshal(cloudEventOf(event))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	var signatures []string
	for _, signer := range e.signers {
		signature, err := signer.Sign(event.ID, now, body)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, signature)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the URL cannot be used")
	}
	request.Header = e.header.Clone()
	request.Header.Set("Content-Type", "application/cloudevents+json; charset=utf-8")
	request.Header.Set("Idempotency-Key", event.ID) // It also lets the transport try again if a kept connection has gone stale.
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// cloudEvent is the structured JSON form of CloudEvents 1.0.
type cloudEvent struct {
	SpecVersion     string         `json:"specversion"`
	ID              string         `json:"id"`
	Source          string         `json:"source"`
	Type            string         `json:"type"`
	Subject         string         `json:"subject"`
	Time            time.Time      `json:"time"`
	DataContentType string         `json:"datacontenttype"`
	Data            webhooks.Event `json:"data"`
}

func cloudEventOf(event webhooks.Event) cloudEvent {
	return cloudEvent{
		SpecVersion: "1.0", ID: event.ID, Source: "/bpelrun/processes/" + url.PathEscape(event.Process), Type: "bpelrun." + event.Type,
		Subject: event.Instance, Time: event.Time, DataContentType: "application/json", Data: event,
	}
}
