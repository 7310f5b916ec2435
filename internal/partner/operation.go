package partner

// HTTPOperation says how an operation of a JSON partner is called. The fields of the input message fill the Path. The rest go
// to the query for GET, HEAD and DELETE, and to the body for any other method.
//
// It is public as bpelrun.HTTPOperation, and so is whatever is added to it.
type HTTPOperation struct {
	Method string // GET, HEAD, DELETE, POST, PUT or PATCH
	Path   string // It follows the partner's address, as in "/quotes/{item}".
	// Query and Headers name fields that go there, and not to the body.
	Query, Headers []string
	// Body names the field whose value is the whole body. The remaining fields then go to the query.
	Body string
	// ContentType is that of the body: a type of JSON, or application/x-www-form-urlencoded. The default is application/json.
	ContentType string
	// Faults gives the name of a declared fault for a status such as "404", or a range such as "4xx".
	Faults map[string]string
}
