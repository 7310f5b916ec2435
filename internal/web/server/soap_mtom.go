package server

import (
	"errors"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

// readEnvelope is readMessage for SOAP. It returns the envelope and the header as they would be without MTOM.
func (s *server) readEnvelope(c *call) ([]byte, http.Header, error) {
	contentType := c.r.Header.Get("Content-Type")
	if !soap.IsMTOM(contentType) {
		data, err := s.readMessage(c, true)
		return data, c.r.Header, err
	}
	data, err := s.readBody(c, s.MessageBytes, option.MaxMessage)
	if err != nil {
		return nil, nil, err
	}
	data, contentType, err = s.unpack(c, data, contentType)
	if _, isMalformed := errors.AsType[soap.PackageError](err); isMalformed {
		return nil, nil, soapRefusal{soap.RefusePackage(c.r.Header.Get("Content-Type"), err)}
	}
	if errors.Is(err, memory.ErrTooLong) {
		return nil, nil, tooLarge("the envelope, with its attachments as base64,", s.MessageBytes, option.MaxMessage)
	}
	if err != nil {
		return nil, nil, err
	}
	header := c.r.Header.Clone()
	header.Set("Content-Type", contentType)
	return data, header, s.admit(c, data, true)
}

func (s *server) unpack(c *call, data []byte, contentType string) (plain []byte, plainType string, err error) {
	var tree memory.Reservation
	defer tree.Release()
	return soap.Unpack(data, contentType, soap.Allowance{
		Limit: s.MessageBytes,
		Admit: func(text []byte) (err error) {
			tree, err = s.engine.AdmitText(c.ctx(), text, true)
			return err
		},
		Reserve: func(bytes int) error {
			tree.Release()
			return c.reserved.GrowForCaller(c.ctx(), bytes)
		},
	})
}
