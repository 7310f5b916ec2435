package partner_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"testing"

	"github.com/bpelrun/bpelrun/internal/partner"
)

func TestOtherServersGetNoCredentials(t *testing.T) {
	shared, ca := &http.Client{}, x509.NewCertPool()
	forAll := partner.Calls{Client: shared}
	for _, c := range []struct {
		own  partner.Calls
		want partner.Connection
	}{
		{partner.Calls{Client: &http.Client{}}, partner.Connection{Client: shared}},
		{partner.Calls{Certificate: &tls.Certificate{}, CA: ca}, partner.Connection{CA: ca}},
	} {
		c.own.OAuth2, c.own.UsernameToken = &partner.OAuth2{}, &partner.UsernameToken{}
		r := partner.Request{Settings: partner.Override(forAll, c.own), SharedClient: shared}
		if got := r.ConnectionElsewhere(); got != c.want {
			t.Errorf("a redirect gets %+v", got)
		}
		if got := r.Connection(); got.Client != c.own.Client || got.Certificate != c.own.Certificate {
			t.Errorf("the partner's own server gets %+v", got)
		}
		r.DropCredentials()
		if r.Connection() != c.want || r.Settings.OAuth2 != nil || r.Settings.UsernameToken != nil {
			t.Errorf("another server gets %+v", r)
		}
	}
}

func TestAJSONPartnerTakesNoSettingsOfSOAP(t *testing.T) {
	token := &partner.UsernameToken{User: "shop", Password: func() (string, error) { return "secret", nil }}
	for _, calls := range []partner.Calls{{UsernameToken: token}, {MTOM: true}} {
		if err := partner.CheckSecurity(calls); err != nil {
			t.Errorf("for SOAP: %v", err)
		}
		calls.Operations = map[string]partner.HTTPOperation{"quote": {Method: http.MethodGet}}
		if partner.CheckSecurity(calls) == nil {
			t.Errorf("%+v is accepted", calls)
		}
	}
}
