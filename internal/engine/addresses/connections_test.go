package addresses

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
	links := (&Book{Config: Config{Calls: map[string]partner.Calls{"": forAll}}}).Of(nil)
	for _, c := range []struct {
		own  partner.Calls
		want partner.Connection
	}{
		{partner.Calls{Client: &http.Client{}}, partner.Connection{Client: shared}},
		{partner.Calls{Certificate: &tls.Certificate{}, CA: ca}, partner.Connection{CA: ca}},
	} {
		r := partner.Request{OAuth2: &partner.OAuth2{}, UsernameToken: &partner.UsernameToken{}}
		r.Connection, r.ConnectionElsewhere = links.Connections(partner.Override(forAll, c.own))
		if r.Connection.Client != c.own.Client || r.Connection.Certificate != c.own.Certificate {
			t.Errorf("the partner's own server gets %+v", r.Connection)
		}
		r.DropCredentials()
		if r.Connection != c.want || r.OAuth2 != nil || r.UsernameToken != nil {
			t.Errorf("another server gets %+v", r)
		}
	}
}
