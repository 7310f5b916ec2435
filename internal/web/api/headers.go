package api

// The headers with which a caller acts for a user. Their values are percent-encoded UTF-8, and commas separate the groups.
const (
	UserHeader   = "Bpelrun-User"
	GroupsHeader = "Bpelrun-Groups"
)
