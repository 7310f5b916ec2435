package api

import "encoding/json"

// Conversion is one value in both of the forms in which the API takes it.
type Conversion struct {
	JSON json.RawMessage `json:"json"`
	XML  string          `json:"xml"`
}
